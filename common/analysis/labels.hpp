#pragma once

#include <string>
#include <string_view>

#include "analysis/spans.hpp"

// What views call things. The results are not escaped for any output.
namespace babelcall::analysis {

/// Never empty.
std::string_view name_of(const Function& function);
/// The name of its file without the folder, or `kernel`. It may be empty.
std::string_view place_of(const Function& function);
/// With its place, as in `run (app.py)`.
std::string label_of(const Function& function);
/// The host of a recording, or the name of a file.
std::string_view label_of(const model::Origin& origin);
/// As in `process 12 (app.mojo)`.
std::string label_of(const Process& process);
/// Tells the interpreters of one thread apart. Never empty.
std::string label_of(const Thread& thread);

std::string_view name_of(FunctionKind kind);

} // namespace babelcall::analysis
