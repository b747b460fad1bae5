#include "diagnostics.hpp"

#include <utility>

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <re2/re2.h>

namespace babelcall::command {

std::string Diagnostics::take_line(const std::string& line)
{
    static const RE2 own_message{R"((ERROR|WARNING|NOTE): \[[^\]]*\] (.*))", RE2::Latin1};
    static const RE2 logged{R"(\d\d-\d\d \S+ +\d+ +\d+ (\w \S+) \S+@\S+ (.*))", RE2::Latin1};
    std::string level;
    std::string text;
    if (line.starts_with("ERROR:    [") || (is_in_causes_ && line.starts_with("CAUSED BY ["))) {
        is_in_causes_ = true;
        is_cause_of_diff_ = line.find("sink.calls.diff") != std::string::npos;
        cause_.clear();
    } else if (is_in_causes_ && line.starts_with("  ")) {
        // babeltrace2 folds a cause at spaces.
        cause_.append(cause_.empty() ? "" : " ")
            .append(std::string{absl::StripAsciiWhitespace(line)});
    } else if (RE2::FullMatch(line, own_message, &level, &text)) {
        return fmt::format("babelcall: {}: {}\n", absl::AsciiStrToLower(level), text);
    } else if (RE2::FullMatch(line, logged, &level, &text)) {
        // Errors, and the library's warnings that a component failed, come again among the causes.
        return level.starts_with("E") || level.starts_with("W LIB/")
                   ? ""
                   : fmt::format("babelcall: {}\n", text);
    } else if (!line.empty()) {
        return line + '\n';
    }
    return "";
}

std::string Diagnostics::take(std::string_view bytes, bool wants_progress)
{
    std::string shown;
    for (const char byte : bytes) {
        if (byte == '\n') {
            shown += take_line(std::exchange(unfinished_, {}));
        } else if ((unfinished_ += byte).ends_with('\r') || unfinished_.ends_with("\x1b[K")) {
            shown += wants_progress ? unfinished_ : "";
            unfinished_.clear();
        }
    }
    return shown;
}

} // namespace babelcall::command
