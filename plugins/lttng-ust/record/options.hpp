#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "drain/limits.hpp"

namespace babelcall::record {

struct Options {
    std::string directory = "trace";
    bool functions = false;
    bool waits = false;
    bool python = false;
    bool prints_flags = false;
    bool overwrite = false;
    bool lttng = false;
    /// Patterns of LTTng-UST events, each once.
    std::vector<std::string> events;
    /// Empty if help was asked for.
    std::vector<std::string> command;
    Limits limits;
    /// 0 unless only the latest calls are kept.
    std::size_t last_bytes = 0;
    /// The names and values of those that a reader of the recording must know of.
    std::vector<std::pair<std::string, std::string>> stated;

    /// Clean, and cut short.
    std::string command_line() const;
};

std::string help_text();
/// Throws on a mistake.
Options parse_options(std::span<char* const> arguments);

} // namespace babelcall::record
