#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>
#include <elfutils/libdw.h>

namespace babelcall::symbols {

struct SourceLine {
    std::string file;
    std::uint32_t line;
};

/// What the compilation units of some DWARF say of an address. `dwarf` may be null.
class DebugUnits {
public:
    explicit DebugUnits(Dwarf* dwarf);

    /// The line of the instruction at this address.
    std::optional<SourceLine> find(std::uint64_t address) const;
    /// How many inlined calls enclose this address.
    std::optional<unsigned> inlining_at(std::uint64_t address) const;
    /// Where the innermost of them was made.
    std::optional<SourceLine> inlined_call_at(std::uint64_t address) const;
    /// The function that holds this address, and then the inlined calls that enclose it.
    std::vector<Dwarf_Die> calls_at(std::uint64_t address) const;
    /// Whether the function that starts at this address holds a copy of itself, or one of another
    /// function that does.
    std::optional<bool> inlines_recursion(std::uint64_t address) const;

private:
    struct Range {
        std::uint64_t start;
        Dwarf_Die entry;
    };
    /// By the end of each range.
    using Ranges = absl::btree_map<std::uint64_t, Range>;

    static void add_ranges(Dwarf_Die& entry, Ranges& ranges);
    static std::optional<Dwarf_Die> entry_at(std::uint64_t address, const Ranges& ranges);

    /// libdw's own search needs `.debug_aranges`, which Clang omits.
    Ranges units_;
    // A unit's functions are listed when the first is asked for.
    mutable Ranges functions_;
    mutable absl::flat_hash_set<const void*> listed_units_;
};

} // namespace babelcall::symbols
