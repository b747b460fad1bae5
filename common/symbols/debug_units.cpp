#include "symbols/debug_units.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "text/clean.hpp"

namespace babelcall::symbols {
namespace {

/// Empty unless a function within this scope holds the address.
std::optional<unsigned> inlining_within(Dwarf_Die& scope, std::uint64_t address)
{
    Dwarf_Die child;
    for (int status = dwarf_child(&scope, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        if (dwarf_haspc(&child, address) == 1) {
            return inlining_within(child, address).value_or(0) +
                   (tag == DW_TAG_inlined_subroutine ? 1 : 0);
        }
        if (const auto found =
                tag == DW_TAG_namespace ? inlining_within(child, address) : std::nullopt) {
            return found;
        }
    }
    return {};
}

/// `enclosing` has the functions whose code this scope is part of.
bool repeats_function(Dwarf_Die& scope, std::vector<const void*>& enclosing)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin = scope;
    if (dwarf_tag(&scope) != DW_TAG_lexical_block) {
        dwarf_formref_die(dwarf_attr(&scope, DW_AT_abstract_origin, &attribute), &origin);
    }
    if (std::ranges::find(enclosing, origin.addr) != enclosing.end()) {
        return true;
    }
    enclosing.push_back(origin.addr);
    Dwarf_Die child;
    for (int status = dwarf_child(&scope, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            repeats_function(child, enclosing)) {
            return true;
        }
    }
    enclosing.pop_back();
    return false;
}

} // namespace

DebugUnits::DebugUnits(Dwarf* dwarf) : dwarf_{dwarf}
{
    Dwarf_Die unit;
    for (Dwarf_CU* next = nullptr;
         dwarf_get_units(dwarf_, next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
        Dwarf_Addr base = 0;
        Dwarf_Addr start = 0;
        Dwarf_Addr end = 0;
        for (std::ptrdiff_t at = 0;
             unit.addr && (at = dwarf_ranges(&unit, at, &base, &start, &end)) > 0;) {
            // The linker leaves the functions that it discarded at address 0.
            if (start != 0 && start < end) {
                units_.try_emplace(end, Range{start, dwarf_dieoffset(&unit)});
            }
        }
    }
}

std::optional<std::uint64_t> DebugUnits::unit_at(std::uint64_t address) const
{
    const auto range = units_.upper_bound(address);
    return range == units_.end() || address < range->second.start
               ? std::nullopt
               : std::optional{range->second.unit_offset};
}

std::optional<unsigned> DebugUnits::inlining_at(std::uint64_t address) const
{
    const auto offset = unit_at(address);
    Dwarf_Die unit;
    return offset && dwarf_offdie(dwarf_, *offset, &unit) ? inlining_within(unit, address)
                                                          : std::nullopt;
}

std::optional<bool> DebugUnits::inlines_recursion(std::uint64_t address) const
{
    const auto offset = unit_at(address);
    Dwarf_Die unit;
    if (!offset || !dwarf_offdie(dwarf_, *offset, &unit)) {
        return {};
    }
    struct Search {
        std::uint64_t address;
        std::optional<bool> result;
    } search{address};
    const auto visit = [](Dwarf_Die* function, void* data) -> int {
        Search& wanted = *static_cast<Search*>(data);
        if (dwarf_haspc(function, wanted.address) != 1) {
            return DWARF_CB_OK;
        }
        std::vector<const void*> enclosing;
        wanted.result = repeats_function(*function, enclosing);
        return DWARF_CB_ABORT;
    };
    dwarf_getfuncs(&unit, visit, &search, 0);
    return search.result;
}

std::optional<SourceLine> DebugUnits::find(std::uint64_t address) const
{
    const auto offset = unit_at(address);
    Dwarf_Die unit;
    if (!offset || !dwarf_offdie(dwarf_, *offset, &unit)) {
        return {};
    }
    Dwarf_Line* const row = dwarf_getsrc_die(&unit, address);
    const char* const file = dwarf_linesrc(row, nullptr, nullptr);
    int line = 0;
    if (!file || dwarf_lineno(row, &line) != 0) {
        return {};
    }
    Dwarf_Attribute attribute;
    const char* const directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    // With -fdebug-prefix-map the directory is relative too, and libdw may have joined it already.
    const std::filesystem::path start = directory && *directory == '/' ? directory : "";
    return SourceLine{text::clean((start / file).lexically_normal().native()),
                      static_cast<std::uint32_t>(line)};
}

} // namespace babelcall::symbols
