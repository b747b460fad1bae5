#pragma once

#include <filesystem>
#include <string>

namespace babelcall::record {

/// The best flags with which `$CC`, or else `cc`, can compile and link a program for --functions.
std::string compiler_flags(const std::filesystem::path& stubs);

} // namespace babelcall::record
