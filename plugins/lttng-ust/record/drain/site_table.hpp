#pragma once

#include <array>
#include <span>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "base/hash_slot.hpp"
#include "drain/sites.hpp"

namespace babelcall::record {

/// What a function's entry says of the code.
struct CallAddresses {
    /// A code address.
    std::uint64_t function = 0;
    /// Where the hook returns to.
    std::uint64_t place = 0;
    /// Where the function does, or its host if it is inlined.
    std::uint64_t call_site = 0;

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
    /// `objects` is that part of the shared memory.
    SiteTable(std::span<const std::uint64_t> objects, Symbols& symbols)
        : shared_objects_{objects}, symbols_{symbols}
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

    /// The name must be clean.
    Site& mark_named(std::string_view name);
    std::optional<unsigned> inlining_at(std::uint64_t code_address);

private:
    static constexpr unsigned recent_bits = 12;

    Site& find_site(const CallAddresses& call);
    std::uint64_t save_call_line(const CallAddresses& call, const LoadedObject* own);
    /// The object of the function itself, if that holds the address, or else the only one that
    /// does.
    const LoadedObject* holder_of(std::uint64_t address, const LoadedObject* own) const;
    /// Null unless the code address names an object that holds it.
    LoadedObject* object_of(std::uint64_t code_address);
    std::optional<LoadedObject> read_object(std::size_t place) const;

    std::span<const std::uint64_t> shared_objects_;
    Symbols& symbols_;
    absl::node_hash_map<std::size_t, std::optional<LoadedObject>> objects_;
    /// By code address, and the number of the line that calls it.
    absl::node_hash_map<std::pair<std::uint64_t, std::uint64_t>, Site> functions_;
    absl::flat_hash_map<CallAddresses, Site*> calls_;
    absl::node_hash_map<std::string, Site> marks_;
    absl::node_hash_map<std::uint64_t, std::optional<unsigned>> inlinings_;
    std::array<std::pair<CallAddresses, Site*>, 1U << recent_bits> recent_{};
};

} // namespace babelcall::record
