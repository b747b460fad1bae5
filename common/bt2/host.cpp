#include "bt2/host.hpp"

#include <cerrno>
#include <fstream>
#include <string_view>

namespace babelcall::bt2 {

bool is_command_line_tool()
{
    return std::string_view{program_invocation_short_name}.ends_with("babeltrace2");
}

std::vector<std::string> command_line_arguments()
{
    std::vector<std::string> arguments;
    std::ifstream file{"/proc/self/cmdline"};
    for (std::string argument; is_command_line_tool() && std::getline(file, argument, '\0');) {
        arguments.push_back(argument);
    }
    return arguments;
}

} // namespace babelcall::bt2
