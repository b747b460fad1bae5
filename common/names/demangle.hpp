#pragma once

#include <string>
#include <string_view>

// Results are clean, as text/clean.hpp defines it.
namespace babelcall::names {

/// Stands between the names of functions that share one address.
inline constexpr std::string_view alias_separator = " | ";

/// Without a version or a linker's suffix.
std::string_view plain_symbol(std::string_view symbol);

/// The whole name of the function that a symbol of C, C++ or Rust stands for.
std::string function_name(std::string_view symbol);

/// The same for the name in a std::type_info.
std::string type_name(const std::string& mangled);

} // namespace babelcall::names
