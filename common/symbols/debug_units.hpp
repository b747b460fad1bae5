#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/container/btree_map.h>

struct Dwarf;

namespace babelcall::symbols {

struct SourceLine {
    std::string file;
    std::uint32_t line;
};

/// What the compilation units of some DWARF say of an address. `dwarf` may be null.
class DebugUnits {
public:
    explicit DebugUnits(Dwarf* dwarf);

    /// Where the function that starts at this address is defined.
    std::optional<SourceLine> find(std::uint64_t address) const;
    /// How many inlined calls enclose this address.
    std::optional<unsigned> inlining_at(std::uint64_t address) const;
    /// Whether the function that starts at this address holds a copy of itself, or one of another
    /// function that does.
    std::optional<bool> inlines_recursion(std::uint64_t address) const;

private:
    struct Range {
        std::uint64_t start;
        std::uint64_t unit_offset;
    };

    std::optional<std::uint64_t> unit_at(std::uint64_t address) const;

    Dwarf* dwarf_;
    /// By the end of each range. libdw's own search needs `.debug_aranges`, which Clang omits.
    absl::btree_map<std::uint64_t, Range> units_;
};

} // namespace babelcall::symbols
