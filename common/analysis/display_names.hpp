#pragma once

#include <string>
#include <string_view>

#include "analysis/spans.hpp"

// What views call things. The results are not escaped for any output.
namespace babelcall::analysis {

/// Never empty, and not always unique: see UniqueNames.
std::string_view name_of(const Function& function);
/// Whether a call's arguments follow its name. A demangled name has no parentheses without any,
/// since it may end with its parameters.
bool shows_arguments(const Function& function, std::string_view args, std::string_view kwargs);
/// As in `app.c:12`.
std::string label_of(const model::SourceLocation& line);
/// The host of a recording, or the name of a file.
std::string_view label_of(const model::Origin& origin);
/// As in `process 12 (app.mojo)`.
std::string label_of(const Process& process);
/// As the system's tools show it: in decimal, where the input has it in hexadecimal.
std::string id_of(const Thread& thread);
/// With the name that its program gave it, and its interpreter. Never empty.
std::string label_of(const Thread& thread);
/// Never empty, and not always unique.
std::string label_of(const Track& track);
std::string_view name_of(FunctionKind kind);

} // namespace babelcall::analysis
