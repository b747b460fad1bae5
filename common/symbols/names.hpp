#pragma once

#include <string>
#include <string_view>

namespace babelcall::symbols {

/// The function that a symbol stands for: demangled, without a version or a linker's suffix, and
/// clean as text/clean.hpp defines it.
std::string function_name(std::string_view symbol);

/// The same for the name in a std::type_info.
std::string type_name(const std::string& mangled);

} // namespace babelcall::symbols
