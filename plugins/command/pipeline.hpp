#pragma once

#include "request.hpp"

namespace babelcall::command {

/// The arguments of babeltrace2. Throws if an input is missing, or if a flag serves nothing.
std::vector<std::string> pipeline_for(const View& view, const Request& request);

/// As one would type them.
std::string as_shell_command(const std::vector<std::string>& words);

} // namespace babelcall::command
