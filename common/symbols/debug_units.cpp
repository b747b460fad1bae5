#include "symbols/debug_units.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include <dwarf.h>

#include "text/clean.hpp"

namespace babelcall::symbols {
namespace {

std::optional<SourceLine> line_in(Dwarf_Die& unit, const char* file, std::uint64_t line)
{
    if (!file) {
        return {};
    }
    Dwarf_Attribute attribute;
    const char* const directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    // With -fdebug-prefix-map the directory is relative too, and libdw may have joined it already.
    const std::filesystem::path start = directory && *directory == '/' ? directory : "";
    return SourceLine{text::clean((start / file).lexically_normal().native()),
                      static_cast<std::uint32_t>(line)};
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

void DebugUnits::add_ranges(Dwarf_Die& entry, Ranges& ranges)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t at = 0;
         entry.addr && (at = dwarf_ranges(&entry, at, &base, &start, &end)) > 0;) {
        // The linker leaves the functions that it discarded at address 0.
        if (start != 0 && start < end) {
            ranges.try_emplace(end, Range{start, entry});
        }
    }
}

std::optional<Dwarf_Die> DebugUnits::entry_at(std::uint64_t address, const Ranges& ranges)
{
    const auto range = ranges.upper_bound(address);
    return range == ranges.end() || address < range->second.start
               ? std::nullopt
               : std::optional{range->second.entry};
}

DebugUnits::DebugUnits(Dwarf* dwarf)
{
    Dwarf_Die unit;
    for (Dwarf_CU* next = nullptr;
         dwarf_get_units(dwarf, next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
        add_ranges(unit, units_);
    }
}

std::vector<Dwarf_Die> DebugUnits::calls_at(std::uint64_t address) const
{
    if (auto unit = entry_at(address, units_); unit && listed_units_.insert(unit->addr).second) {
        std::vector<Dwarf_Die> waiting{*unit};
        // A lambda's function may lie within a class, within a block, within another function.
        while (!waiting.empty()) {
            Dwarf_Die child = waiting.back();
            waiting.pop_back();
            for (int status = dwarf_child(&child, &child); status == 0;
                 status = dwarf_siblingof(&child, &child)) {
                const int tag = dwarf_tag(&child);
                if (tag == DW_TAG_subprogram) {
                    add_ranges(child, functions_);
                }
                if (tag != DW_TAG_inlined_subroutine && dwarf_haschildren(&child) == 1) {
                    waiting.push_back(child);
                }
            }
        }
    }
    const auto function = entry_at(address, functions_);
    if (!function) {
        return {};
    }
    std::vector<Dwarf_Die> calls{*function};
    Dwarf_Die scope = *function;
    for (int status = dwarf_child(&scope, &scope); status == 0;) {
        const bool encloses = dwarf_haspc(&scope, address) == 1;
        if (encloses && dwarf_tag(&scope) == DW_TAG_inlined_subroutine) {
            calls.push_back(scope);
        }
        status = encloses ? dwarf_child(&scope, &scope) : dwarf_siblingof(&scope, &scope);
    }
    return calls;
}

std::optional<unsigned> DebugUnits::inlining_at(std::uint64_t address) const
{
    const auto depth = static_cast<unsigned>(calls_at(address).size());
    return depth > 0 ? std::optional{depth - 1} : std::nullopt;
}

std::optional<SourceLine> DebugUnits::inlined_call_at(std::uint64_t address) const
{
    std::vector<Dwarf_Die> calls = calls_at(address);
    auto unit = entry_at(address, units_);
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    Dwarf_Files* files = nullptr;
    if (calls.empty() || !unit || dwarf_getsrcfiles(&*unit, &files, nullptr) != 0 ||
        dwarf_formudata(dwarf_attr(&calls.back(), DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(&calls.back(), DW_AT_call_line, &attribute), &line) != 0) {
        return {};
    }
    return line_in(*unit, dwarf_filesrc(files, file, nullptr, nullptr), line);
}

std::optional<bool> DebugUnits::inlines_recursion(std::uint64_t address) const
{
    std::vector<Dwarf_Die> calls = calls_at(address);
    std::vector<const void*> enclosing;
    return calls.empty() ? std::nullopt : std::optional{repeats_function(calls[0], enclosing)};
}

std::optional<SourceLine> DebugUnits::find(std::uint64_t address) const
{
    auto unit = entry_at(address, units_);
    Dwarf_Line* const row = unit ? dwarf_getsrc_die(&*unit, address) : nullptr;
    int line = 0;
    if (dwarf_lineno(row, &line) != 0) {
        return {};
    }
    return line_in(*unit, dwarf_linesrc(row, nullptr, nullptr), static_cast<std::uint64_t>(line));
}

} // namespace babelcall::symbols
