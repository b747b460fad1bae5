#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <dwarf.h>
#include <elfutils/libdw.h>

// The attributes of a DWARF entry, with those of its origin and its declaration.
namespace babelcall::symbols {

inline bool has_attribute(Dwarf_Die& entry, unsigned name)
{
    return dwarf_hasattr_integrate(&entry, name) == 1;
}

inline std::optional<std::uint64_t> number_in(Dwarf_Die& entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &number) == 0
               ? std::optional{number}
               : std::nullopt;
}

inline std::optional<Dwarf_Die> reference_in(Dwarf_Die& entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Die found;
    return dwarf_formref_die(dwarf_attr_integrate(&entry, name, &attribute), &found)
               ? std::optional{found}
               : std::nullopt;
}

inline std::string_view text_in(Dwarf_Die& entry, unsigned name)
{
    Dwarf_Attribute attribute;
    const char* const text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
    return text ? text : "";
}

inline std::vector<Dwarf_Die> children_of(Dwarf_Die& entry)
{
    std::vector<Dwarf_Die> children;
    Dwarf_Die child;
    for (int status = dwarf_child(&entry, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        children.push_back(child);
    }
    return children;
}

} // namespace babelcall::symbols
