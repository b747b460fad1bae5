#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace babelcall::record {

struct Options {
    std::string directory = "trace";
    bool functions = false;
    bool overwrite = false;
    bool lttng = false;
    /// Patterns of LTTng-UST events, each once.
    std::vector<std::string> events;
    /// Empty if help was asked for.
    std::vector<std::string> command;
};

std::string help_text();
/// Throws on a mistake.
Options parse_options(std::span<char* const> arguments);

} // namespace babelcall::record
