#include "analysis/conditions.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <absl/strings/match.h>
#include <fmt/format.h>

#include "analysis/display_names.hpp"
#include "base/time.hpp"
#include "text/escape.hpp"
#include "text/units.hpp"

namespace babelcall::analysis {

template <typename Describe>
bool ConditionTester::Results::note(bool matches, Describe describe)
{
    constexpr std::size_t most_examples = 5;
    has_matched |= matches;
    if (!has_matched && examples.size() < most_examples) {
        std::string example = fmt::format("`{}`", text::excerpt(describe()));
        if (example != "``" && std::ranges::find(examples, example) == examples.end()) {
            examples.push_back(std::move(example));
        }
    }
    return matches;
}

unsigned ConditionTester::test(const Function& function)
{
    const Conditions& wanted = conditions_;
    const auto name = [&] { return function.qualified_name; };
    const auto names = [&](const text::Pattern& pattern) {
        return pattern.matches_name(function.qualified_name, function.name);
    };
    const auto has = [&](const std::optional<text::Pattern>& pattern, Results& results) {
        return pattern && results.note(names(*pattern) || (!function.file.empty() &&
                                                           pattern->matches(function.file)),
                                       name);
    };
    // Most tracers of calls know no files.
    const bool has_file =
        !wanted.file || (function.kind == FunctionKind::Traced && function.file.empty()) ||
        file_.note(wanted.file->matches(function.file), [&] { return function.file; });
    const bool has_name = !wanted.function || function_.note(names(*wanted.function), name);
    const bool is_shown = !wanted.show || has(wanted.show, show_);
    const unsigned traits =
        (has_name ? HasName : 0) | (has_file ? HasFile : 0) |
        (has(wanted.ignore, ignore_) ? IsIgnored : 0) |
        (has(wanted.hide, hide_) || !is_shown ? IsHidden : 0) |
        (!wanted.show_from || has(wanted.show_from, show_from_) ? StartsSubtree : 0);
    traits_.resize(std::max<std::size_t>(traits_.size(), function.index + 1), untested);
    traits_[function.index] = static_cast<std::uint8_t>(traits);
    return traits;
}

bool ConditionTester::has_wanted_name(const Thread& thread) const
{
    const std::string wanted = conditions_.thread.value_or("");
    if (thread.name == wanted || (thread.given_name && *thread.given_name == wanted)) {
        return true;
    }
    if (conditions_.thread_as_number) {
        const char* const end = thread.name.data() + thread.name.size();
        double number = 0;
        return std::from_chars(thread.name.data(), end, number).ptr == end &&
               number == conditions_.thread_as_number;
    }
    return thread.is_sampled && thread.process->origin->has_hexadecimal_threads &&
           (id_of(thread) == wanted ||
            absl::EqualsIgnoreCase(wanted.substr(wanted.starts_with("0x") ? 2 : 0),
                                   std::string{thread.name}));
}

bool ConditionTester::test(const Thread& thread)
{
    const bool has_pid = wants_pid(thread.process->pid);
    const bool has_name =
        !conditions_.thread || thread_.note(has_wanted_name(thread), [&] { return id_of(thread); });
    latest_thread_ = {&thread, thread.given_name, has_pid && has_name};
    return latest_thread_.is_wanted;
}

bool ConditionTester::wants_pid(std::optional<std::int64_t> pid)
{
    return !conditions_.pid ||
           pid_.note(pid == conditions_.pid, [&] { return pid ? std::to_string(*pid) : ""; });
}

bool ConditionTester::wants_idle(bool is_idle)
{
    return !conditions_.idle ||
           idle_.note(is_idle == conditions_.idle, [&] { return is_idle ? "yes" : "no"; });
}

bool ConditionTester::test(std::string_view text)
{
    return !conditions_.contains ||
           contains_.note(conditions_.contains->matches(text), [&] { return text; });
}

bool ConditionTester::test(Conditions::Outcome outcome)
{
    return outcome_.note(outcome == conditions_.outcome, [&] {
        return std::array{"returned", "raised", "unknown"}.at(static_cast<std::size_t>(outcome));
    });
}

std::uint64_t ConditionTester::age_at(std::int64_t time)
{
    start_ = start_.value_or(time);
    const std::uint64_t age = base::elapsed(*start_, std::max(*start_, time));
    greatest_age_ns_ = std::max(greatest_age_ns_, age);
    return age;
}

std::vector<std::string> ConditionTester::warnings() const
{
    std::vector<std::string> warnings;
    const auto check = [&](std::string_view name, const auto& condition, const Results& results) {
        if (condition && !results.has_matched) {
            warnings.push_back(
                results.examples.empty()
                    ? fmt::format("`{}` matched nothing: the input has nothing that "
                                  "it applies to",
                                  name)
                    : fmt::format("`{}` matched nothing. The input has, for example: {}", name,
                                  fmt::join(results.examples, ", ")));
        }
    };
    const Conditions& wanted = conditions_;
    check("function", wanted.function, function_);
    check("file", wanted.file, file_);
    check("contains", wanted.contains, contains_);
    check("ignore", wanted.ignore, ignore_);
    check("hide", wanted.hide, hide_);
    check("show", wanted.show, show_);
    check("show-from", wanted.show_from, show_from_);
    check("thread", wanted.thread, thread_);
    check("pid", wanted.pid, pid_);
    check("idle", wanted.idle, idle_);
    check("outcome", wanted.outcome, outcome_);
    if (!longest_ns_) {
        check("min-duration", wanted.min_duration_ns, {});
    } else if (longest_ns_ < wanted.min_duration_ns) {
        warnings.push_back(fmt::format("`min-duration` matched nothing. The longest call took {}",
                                       text::human_duration(*longest_ns_)));
    }
    if (wanted.from_ns > greatest_age_ns_) {
        warnings.push_back(fmt::format("`from` matched nothing. The input lasts {}",
                                       text::human_duration(greatest_age_ns_)));
    }
    return warnings;
}

} // namespace babelcall::analysis
