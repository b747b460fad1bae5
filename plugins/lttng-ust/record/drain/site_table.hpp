#pragma once

#include <array>
#include <span>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "base/hash_slot.hpp"
#include "drain/shared_reads.hpp"
#include "drain/sites.hpp"
#include "wire/shared_memory.h"

namespace babelcall::record {

/// What a function's entry says of the code.
struct CallAddresses {
    /// A code address.
    std::uint64_t function = 0;
    /// Where the hook returns to. For code built with -mfentry, `function` is that too.
    std::uint64_t place = 0;
    /// Where the function does, or its host if it is inlined.
    std::uint64_t call_site = 0;

    bool is_frame_entry() const { return place == address_in(function); }
    bool operator==(const CallAddresses&) const = default;
    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, const CallAddresses& call)
    {
        return Hash::combine(std::move(hash), call.function, call.place, call.call_site);
    }
};

/// The functions and marks of one program. Results last as long as the table.
class SiteTable {
public:
    SiteTable(SharedMemory& memory, Symbols& symbols, Limits& limits)
        : shared_objects_{memory.objects}, hints_{memory.hints}, symbols_{symbols}, limits_{limits}
    {}

    Site& site_of(const CallAddresses& call)
    {
        auto& [known, site] = recent_[base::slot_of(call.place * 31 + call.call_site, recent_bits)];
        if (known != call || !site) [[unlikely]] {
            known = call;
            site = &find_site(call);
        }
        return *site;
    }

    /// Null if it is not known.
    const symbols::Signature* signature_of(const CallAddresses& call);
    /// A program stands for each Python function by a number.
    void add_python_function(std::uint64_t number, symbols::Function function);
    Site* python_function(std::uint64_t number) const
    {
        const auto found = python_functions_.find(number);
        return found == python_functions_.end() ? nullptr : found->second;
    }
    /// The name must be clean.
    Site& mark_named(std::string_view name);
    /// For a function that is no machine code of the program's. `call_site` may be 0.
    Site& function_named(symbols::Function function, std::uint64_t call_site, bool has_values);
    std::optional<unsigned> inlining_at(std::uint64_t code_address);
    /// Its symbol, or else its address. No two addresses have the same.
    std::string name_of_variable(std::uint64_t code_address);

private:
    static constexpr unsigned recent_bits = 12;

    /// Lets the program skip work for the function that it knows by this code address or number.
    void give_hint(std::uint64_t key, const Traits& traits, std::optional<unsigned> registers);
    Site& find_site(const CallAddresses& call);
    std::uint64_t save_call_line(const CallAddresses& call, const LoadedObject* own);
    std::uint64_t save_line_before(std::uint64_t return_address, const LoadedObject* own);
    /// The object of the function itself, if that holds the address, or else the only one that
    /// does.
    const LoadedObject* holder_of(std::uint64_t address, const LoadedObject* own) const;
    /// Null unless the code address names an object that holds it.
    LoadedObject* object_of(std::uint64_t code_address);
    std::optional<LoadedObject> read_object(std::size_t place) const;

    std::span<const std::uint64_t> shared_objects_;
    Hints& hints_;
    Symbols& symbols_;
    Limits& limits_;
    absl::node_hash_map<std::size_t, std::optional<LoadedObject>> objects_;
    /// By code address, and the number of the line that calls it.
    absl::node_hash_map<std::pair<std::uint64_t, std::uint64_t>, Site> functions_;
    absl::flat_hash_map<CallAddresses, Site*> calls_;
    absl::node_hash_map<std::string, Site> marks_;
    absl::flat_hash_map<std::uint64_t, Site*> python_functions_;
    /// By code address and place.
    absl::flat_hash_map<std::pair<std::uint64_t, std::uint64_t>, const symbols::Signature*>
        signatures_;
    /// By name: the code address of the first variable that had it.
    absl::flat_hash_map<std::string, std::uint64_t> variables_;
    absl::node_hash_map<std::uint64_t, std::optional<unsigned>> inlinings_;
    std::array<std::pair<CallAddresses, Site*>, 1U << recent_bits> recent_{};
};

} // namespace babelcall::record
