#include "options.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "base/error.hpp"
#include "text/clean.hpp"
#include "text/units.hpp"

namespace babelcall::record {
namespace {

constexpr std::string_view usage = "usage: babelcall-record [OPTION]... COMMAND [ARGUMENT]...";

constexpr std::array stated_with_values{"--min-duration", "--max-depth", "--hide",     "--ignore",
                                        "--show-from",    "--last",      "--dump-when"};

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

std::size_t parse_size(const std::string& text)
{
    double number = 0;
    std::string unit;
    if (RE2::FullMatch(absl::AsciiStrToLower(text), R"((\d+(?:\.\d+)?) ?([kmg]?)(?:i?b)?)", &number,
                       &unit)) {
        const auto power =
            static_cast<double>(unit.empty() ? 0 : std::string_view{" kmg"}.find(unit));
        if (const double bytes = number * std::pow(1024, power);
            bytes >= 1024 && bytes <= std::pow(1024, 4)) {
            return static_cast<std::size_t>(bytes);
        }
    }
    throw base::Error{"--last must be a size from 1K to 1024G, as in 1M, not `{}`", text};
}

/// Reads the options that are stated in the recording.
void set_limits(Options& options)
{
    using enum Limits::Effect;
    Limits& limits = options.limits;
    const bool is_regex = std::ranges::count(options.stated, "regex",
                                             &std::pair<std::string, std::string>::first) > 0;
    for (const auto& [name, value] : options.stated) {
        const std::string option = "--" + name;
        const auto duration_in = [&](const std::string& text) {
            return static_cast<std::int64_t>(
                text::parse_duration(option, std::string{absl::StripAsciiWhitespace(text)}));
        };
        const auto add_rule = [&, whole = fmt::format("{} {}", option, value)](
                                  Limits::Effect effect, const std::string& pattern,
                                  std::int64_t above_ns = 0) {
            limits.rules.push_back({effect, whole, {option, {pattern}, is_regex}, above_ns});
        };
        if (name == "min-duration") {
            limits.min_duration_ns = duration_in(value);
        } else if (name == "max-depth" &&
                   (!absl::SimpleAtoi(value, &limits.max_depth) || limits.max_depth == 0)) {
            throw base::Error{"--max-depth must be a whole number from 1 up, not `{}`", value};
        } else if (name == "hide" || name == "ignore" || name == "show-from") {
            add_rule(name == "hide" ? Hide : name == "ignore" ? Ignore : ShowFrom, value);
        } else if (name == "dump-when") {
            const std::size_t sign = value.rfind('>');
            if (sign == std::string::npos) {
                throw base::Error{
                    "--dump-when must be PATTERN>DURATION, as in 'handle>50ms', not `{}`", value};
            }
            add_rule(Dump, std::string{absl::StripAsciiWhitespace(value.substr(0, sign))},
                     duration_in(value.substr(sign + 1)));
        } else if (name == "last") {
            options.last_bytes = parse_size(value);
        } else if (name == "paused") {
            limits.has_switch = true;
            limits.switches = 1;
        }
        options.waits |= name == "waits";
    }
    if (limits.has(Dump) && options.last_bytes == 0) {
        throw base::Error{"--dump-when needs --last"};
    }
    if (options.last_bytes > 0 && (options.lttng || !options.events.empty())) {
        throw base::Error{
            "--last cannot go with --lttng or --event; LTTng has snapshots of its own"};
    }
}

} // namespace

std::string Options::command_line() const
{
    constexpr std::size_t longest = 1024;
    return text::clean(fmt::to_string(fmt::join(command, " ")).substr(0, longest));
}

std::string help_text()
{
    return fmt::format(R"({}

Runs COMMAND, and records its marked calls and those that Ouroboros wrapped.

  -o DIRECTORY
      Where the trace goes. The default is ./trace
  --overwrite
      Replace an earlier recording there
  --lttng
      Send to the LTTng sessions that enable 'babelcall:*', not to a directory

What else to record:
  --functions
      Every call in code that is built with the flags that --print-flags gives
  --python
      Every call in Python
  --values
      The arguments and results of those two
  --waits
      Blocking calls and contended locks
  --event PATTERN
      These LTTng-UST events, such as 'lttng_ust_tracef:*'

What to leave out. A pattern is part of a function's name or file, and may be repeated:
  --min-duration DURATION
      Calls that are shorter, as in 1ms
  --max-depth NUMBER
      Calls that are nested deeper
  --hide PATTERN
      Such calls, but not their callees
  --ignore PATTERN
      Such calls, and their callees
  --show-from PATTERN
      All but such calls and their callees
  --regex
      The patterns are regular expressions

For a long run:
  --last SIZE
      Keep only the latest calls, as in 1M. SIGUSR2, a crash and the end dump them
  --dump-when 'PATTERN>DURATION'
      Dump when such a call ends, too
  --paused
      Start with recording off. SIGUSR1 switches it

To read the trace: babelcall report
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
        if (word == "--print-flags") {
            return {.prints_flags = true};
        }
        if (word.starts_with("-o")) {
            options.directory = value_after("-o", "");
            names_directory = true;
        } else if (word == "--event" || word.starts_with("--event=")) {
            add_patterns(options.events, value_after("--event", "="));
        } else if (const std::string_view name = word.substr(0, word.find('='));
                   std::ranges::count(stated_with_values, name) > 0) {
            options.stated.emplace_back(name.substr(2), value_after(name, "="));
        } else if (word == "--waits" || word == "--paused" || word == "--regex") {
            options.stated.emplace_back(word.substr(2), "");
        } else if (word == "--functions") {
            options.functions = true;
        } else if (word == "--python") {
            options.python = true;
        } else if (word == "--values") {
            options.limits.keeps_values = true;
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
    if (options.limits.keeps_values && !options.functions && !options.python) {
        throw base::Error{"--values needs --functions or --python"};
    }
    set_limits(options);
    options.limits.keeps_native_calls = options.functions || options.waits;
    return options;
}

} // namespace babelcall::record
