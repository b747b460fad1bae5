#include "options.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "base/error.hpp"

namespace babelcall::record {
namespace {

constexpr std::string_view usage = "usage: babelcall-record [OPTION]... COMMAND [ARGUMENT]...";

void add_patterns(std::vector<std::string>& patterns, const std::string& list)
{
    for (const absl::string_view each : absl::StrSplit(list, ',', absl::SkipWhitespace{})) {
        // LTTng refuses a pattern that it already has.
        if (const std::string pattern{absl::StripAsciiWhitespace(each)};
            std::ranges::find(patterns, pattern) == patterns.end()) {
            patterns.push_back(pattern);
        }
    }
}

} // namespace

std::string help_text()
{
    return fmt::format(R"({}

Runs COMMAND, and records its marked calls and those that Ouroboros wrapped.

  -o DIRECTORY     Where the trace goes. The default is ./trace
  --overwrite      Replace an earlier recording there
  --functions      Also record every call in code built with -finstrument-functions
  --event PATTERN  Also record these LTTng-UST events, such as 'lttng_ust_tracef:*'
  --lttng          Send to the LTTng sessions that enable 'babelcall:*', not to a directory

To read the trace: babeltrace2 trace -c sink.calls.report
)",
                       usage);
}

Options parse_options(std::span<char* const> arguments)
{
    Options options;
    bool names_directory = false;
    auto next = arguments.begin();
    while (next != arguments.end() && (*next)[0] == '-') {
        const std::string_view word = *next++;
        const auto value_after = [&](std::string_view name, std::string_view joiner) {
            std::string value{word.substr(std::min(word.size(), name.size() + joiner.size()))};
            if (word == name && next != arguments.end()) {
                value = *next++;
            }
            return value.empty() ? throw base::Error{"{} needs a value; {}", name, usage} : value;
        };
        if (word == "--") {
            break;
        }
        if (word == "-h" || word == "--help") {
            return {};
        }
        if (word.starts_with("-o")) {
            options.directory = value_after("-o", "");
            names_directory = true;
        } else if (word == "--event" || word.starts_with("--event=")) {
            add_patterns(options.events, value_after("--event", "="));
        } else if (word == "--functions") {
            options.functions = true;
        } else if (word == "--overwrite") {
            options.overwrite = true;
        } else if (word == "--lttng") {
            options.lttng = true;
        } else if (word != "--fast") {
            throw base::Error{"unknown option {}; {}", word, usage};
        }
    }
    options.command.assign(next, arguments.end());
    if (options.command.empty()) {
        throw base::Error{"{}", usage};
    }
    if (options.lttng && (names_directory || options.overwrite || !options.events.empty())) {
        throw base::Error{"with --lttng, the sessions say where the trace goes and which events it "
                          "has, so -o, --overwrite and --event do not apply"};
    }
    return options;
}

} // namespace babelcall::record
