#pragma once

#include <string>
#include <vector>

// The program that runs the graph.
namespace babelcall::bt2 {

/// Whether it is the babeltrace2 command, and not another user of the library.
bool is_command_line_tool();

/// That command's arguments, which components are not told; none for another program.
std::vector<std::string> command_line_arguments();

} // namespace babelcall::bt2
