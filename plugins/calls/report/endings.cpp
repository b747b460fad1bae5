#include "report/endings.hpp"

#include <algorithm>
#include <csignal>
#include <cstring>

#include <absl/container/btree_map.h>
#include <fmt/core.h>

#include "analysis/display_names.hpp"
#include "text/units.hpp"

namespace babelcall::plugin::report {
namespace {

using model::EndCause;

bool is_request_to_stop(const model::ProcessEnd& end)
{
    return end.cause == EndCause::Signal &&
           (end.code == SIGINT || end.code == SIGTERM || end.code == SIGHUP || end.code == SIGQUIT);
}

/// By process: the innermost calls that its end cut off, the latest first.
using Backtraces = absl::btree_map<std::uint32_t, std::vector<const InFlightRow*>>;

template <typename Wanted>
Backtraces backtraces_where(const Report& report, Wanted wanted)
{
    Backtraces backtraces;
    for (const InFlightRow& call : report.in_flight) {
        if (call.state == analysis::Unfinished::ProcessEnded && call.is_innermost &&
            wanted(call.process_end)) {
            backtraces[call.thread->process->index].push_back(&call);
        }
    }
    for (auto& [process, calls] : backtraces) {
        std::ranges::reverse(calls);
    }
    return backtraces;
}

/// As in `deref < parse ×3 < main`.
std::string backtrace(const InFlightRow& call, analysis::UniqueNames& labels)
{
    std::string line{labels.short_label_of(*call.function)};
    if (!call.args.empty() || !call.kwargs.empty()) {
        line += fmt::format("({}{}{})", call.args,
                            call.args.empty() || call.kwargs.empty() ? "" : ", ", call.kwargs);
    }
    return line + callers_of(call, labels);
}

std::string status_of(const ProcessRow& row)
{
    if (const auto signal = row.code_of(EndCause::Signal)) {
        return signal_name(*signal);
    }
    const auto code = row.code_of(EndCause::Exit);
    return code            ? fmt::format("exit {}", *code)
           : row.end       ? "ended"
           : row.is_stated ? "running"
                           : "";
}

void cut_to(std::vector<std::string>& lines, std::size_t limit, std::string_view indent = "")
{
    if (lines.size() > limit) {
        const std::size_t rest = lines.size() - limit;
        lines.resize(limit);
        lines.push_back(fmt::format("{}… and {} more", indent, text::human_count(rest)));
    }
}

} // namespace

std::string callers_of(const InFlightRow& call, analysis::UniqueNames& labels)
{
    std::string line;
    for (auto first = call.callers.begin(); first != call.callers.end();) {
        const auto last =
            std::find_if(first, call.callers.end(), [&](auto* each) { return each != *first; });
        line.append(" < ").append(labels.short_label_of(**first));
        line += last - first > 1 ? fmt::format(" ×{}", last - first) : "";
        first = last;
    }
    return call.callers.size() < call.depth
               ? fmt::format("{} < {} more", line,
                             text::human_count(call.depth - call.callers.size()))
               : line;
}

std::string signal_name(int number)
{
    const char* const name = ::sigabbrev_np(number);
    return name ? fmt::format("SIG{}", name) : fmt::format("signal {}", number);
}

bool may_be_hung(const InFlightRow& call)
{
    using analysis::Unfinished;
    return call.state == Unfinished::Running || call.state == Unfinished::MaybeDiscarded ||
           (call.state == Unfinished::ProcessEnded &&
            (call.process_end.cause == EndCause::Replaced || is_request_to_stop(call.process_end)));
}

std::vector<std::string> describe_signals(const Report& report, analysis::UniqueNames& labels,
                                          std::size_t limit)
{
    Backtraces backtraces = backtraces_where(report, [](const model::ProcessEnd& end) {
        return end.cause == EndCause::Signal && !is_request_to_stop(end);
    });
    std::vector<std::string> lines;
    std::size_t count = 0;
    for (const ProcessRow& row : report.processes) {
        const auto signal = row.code_of(EndCause::Signal);
        if (!signal || ++count > limit) {
            continue;
        }
        lines.push_back(fmt::format("Process {} was killed by {}{}{}", row.process->pid.value_or(0),
                                    signal_name(*signal), row.command ? ": " : "",
                                    row.command.value_or("")));
        std::vector<std::string> threads;
        for (const InFlightRow* const call : std::exchange(backtraces[row.process->index], {})) {
            threads.push_back(fmt::format("  {}, for {} in {}", analysis::label_of(*call->thread),
                                          text::human_duration(call->open_ns),
                                          backtrace(*call, labels)));
        }
        cut_to(threads, limit, "  ");
        lines.insert(lines.end(), threads.begin(), threads.end());
    }
    if (count > limit) {
        lines.push_back(fmt::format("… and {} more", text::human_count(count - limit)));
    }
    return lines;
}

std::vector<std::string> describe_exits(const Report& report, analysis::UniqueNames& labels,
                                        std::size_t limit)
{
    std::vector<std::string> lines;
    for (const EndCause cause : {EndCause::Exit, EndCause::Exec, EndCause::Unknown}) {
        for (const auto& [process, calls] : backtraces_where(
                 report, [&](const model::ProcessEnd& end) { return end.cause == cause; })) {
            const InFlightRow& latest = *calls.front();
            const std::string how = cause == EndCause::Exit
                                        ? fmt::format("exited with {}", latest.process_end.code)
                                    : cause == EndCause::Exec ? "ran another program"
                                                              : "ended";
            lines.push_back(fmt::format(
                "Process {} {} within {}{}", latest.process_end.pid, how, backtrace(latest, labels),
                calls.size() > 1 ? fmt::format(", and {} more", calls.size() - 1) : ""));
        }
    }
    cut_to(lines, limit);
    return lines;
}

text::Table process_table(const Report& report, std::size_t limit)
{
    constexpr auto words = text::Table::Kind::Text;
    constexpr auto figure = text::Table::Kind::Figure;
    text::Table table{"Processes",
                      {{"Process"},
                       {"Threads", figure, 3},
                       {"Calls"},
                       {"Traced"},
                       {"Samples", figure, 2},
                       {"Sampled"},
                       {"CPU", figure, 1},
                       {"CPU wait", figure, 2},
                       {"Status", words},
                       {"Command", words}},
                      limit};
    std::vector<ProcessRow> rows = report.processes;
    // The summary says all that is known of a lone process.
    if (rows.size() == 1 && !rows[0].is_stated) {
        return table;
    }
    if (rows.size() > limit) {
        std::ranges::stable_sort(rows, std::greater{}, [](const ProcessRow& row) {
            return std::max(row.traced_ns, row.sampled_ns);
        });
    }
    // Empty cells hide their column.
    const auto count = [](std::uint64_t number) {
        return number > 0 ? text::human_count(number) : "";
    };
    const auto time = [](std::optional<std::uint64_t> ns) {
        return ns.value_or(0) > 0 ? text::human_duration(ns.value_or(0)) : "";
    };
    for (const ProcessRow& row : rows) {
        table.add_row([&] {
            const std::optional<std::int64_t> pid = row.process->pid;
            const std::string_view input =
                report.inputs.size() > 1 ? analysis::label_of(*row.process->origin) : "";
            return std::vector<std::string>{
                pid ? std::to_string(*pid) : "unknown",
                count(row.threads),
                count(row.calls),
                time(row.traced_ns),
                count(row.samples),
                time(row.sampled_ns),
                time(row.time(&model::ProcessEnd::cpu_ns)),
                time(row.time(&model::ProcessEnd::cpu_wait_ns)),
                status_of(row),
                row.command.value_or(input.empty() ? "" : fmt::format("(in {})", input))};
        });
    }
    return table;
}

} // namespace babelcall::plugin::report
