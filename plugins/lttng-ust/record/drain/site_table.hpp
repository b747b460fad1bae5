#pragma once

#include <array>
#include <span>

#include <absl/container/node_hash_map.h>

#include "base/hash_slot.hpp"
#include "drain/sites.hpp"

namespace babelcall::record {

/// The functions and marks of one program. Results last as long as the table.
class SiteTable {
public:
    /// `objects` is that part of the shared memory.
    SiteTable(std::span<const std::uint64_t> objects, Symbols& symbols)
        : shared_objects_{objects}, symbols_{symbols}
    {}

    Site& function_at(std::uint64_t code_address)
    {
        auto& [address, site] = recent_[base::slot_of(code_address, recent_bits)];
        if (address != code_address || !site) [[unlikely]] {
            address = code_address;
            site = &find_function(code_address);
        }
        return *site;
    }

    /// The name must be clean.
    Site& mark_named(std::string_view name);
    std::optional<unsigned> inlining_at(std::uint64_t code_address);

private:
    static constexpr unsigned recent_bits = 10;

    Site& find_function(std::uint64_t code_address);
    /// Null unless the code address names an object that holds it.
    LoadedObject* object_of(std::uint64_t code_address);
    std::optional<LoadedObject> read_object(std::size_t place) const;

    std::span<const std::uint64_t> shared_objects_;
    Symbols& symbols_;
    absl::node_hash_map<std::size_t, std::optional<LoadedObject>> objects_;
    absl::node_hash_map<std::uint64_t, Site> functions_;
    absl::node_hash_map<std::string, Site> marks_;
    absl::node_hash_map<std::uint64_t, std::optional<unsigned>> inlinings_;
    std::array<std::pair<std::uint64_t, Site*>, 1U << recent_bits> recent_{};
};

} // namespace babelcall::record
