#pragma once

#include <string>
#include <string_view>

#include "analysis/spans.hpp"

// What views call things. The results are not escaped for any output.
namespace babelcall::analysis {

/// Never empty, and not always unique: see UniqueNames.
std::string_view name_of(const Function& function);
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
