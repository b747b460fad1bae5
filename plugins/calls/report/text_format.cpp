#include <algorithm>

#include <absl/container/flat_hash_map.h>
#include <absl/time/clock.h>
#include <fmt/format.h>

#include "analysis/display_names.hpp"
#include "base/time.hpp"
#include "report/endings.hpp"
#include "report/fields.hpp"
#include "report/formats.hpp"
#include "report/function_tables.hpp"
#include "report/locks.hpp"
#include "text/escape.hpp"
#include "text/table.hpp"
#include "text/time_zone.hpp"
#include "text/units.hpp"
#include "text/widths.hpp"

namespace babelcall::plugin::report {
namespace {

using text::Table;
using Cells = std::vector<std::string>;
using text::human_bytes;
using text::human_count;
using text::human_duration;
using text::human_share;

constexpr auto text = Table::Kind::Text;
constexpr auto figure = Table::Kind::Figure;
constexpr std::size_t width_without_terminal = 120;

std::string counted(std::uint64_t count, std::string_view noun)
{
    return fmt::format("{} {}{}", human_count(count), noun, count == 1 ? "" : "s");
}

std::string explanation_of(const InFlightRow& row)
{
    switch (row.state) {
    case analysis::Unfinished::Running:
        return "";
    case analysis::Unfinished::ProcessEnded:
        return row.process_end.cause == model::EndCause::Signal
                   ? ", until " + signal_name(row.process_end.code)
                   : "; its process then started again";
    default:
        return "; its exit may have been discarded";
    }
}

auto urgency_of(const InFlightRow* row)
{
    return std::tuple{row->state, UINT64_MAX - row->open_ns, UINT64_MAX - row->number};
}

class TextReport {
public:
    TextReport(const Report& report, analysis::UniqueNames& labels, std::size_t limit,
               io::Output& output, std::string& out)
        : report_{report}, labels_{labels}, limit_{limit}, output_{output}, out_{out},
          width_{output.terminal_width().value_or(width_without_terminal)}
    {}

    void write()
    {
        for (const auto& lines : {describe_deadlocks(report_, labels_, limit_),
                                  describe_signals(report_, labels_, limit_)}) {
            write_lines(lines);
            out_ += lines.empty() ? "" : "\n";
        }
        write_summary();
        if (!report_.is_running) {
            write_inputs();
        }
        write_positions();
        write_in_flight();
        write_counts(analysis::Unfinished::Abandoned, "left without returning, as by longjmp");
        write_counts(analysis::Unfinished::ThreadEnded, "cut off as a thread ended");
        if (const auto lines = describe_exits(report_, labels_, limit_); !lines.empty()) {
            out_ += '\n';
            write_lines(lines);
        }
        write_table(lock_table(report_, labels_, limit_));
        write_table(traced_table(report_, labels_, limit_));
        write_table(sampled_table(report_, labels_, limit_));
        if (report_.metric != analysis::Metric::Await) {
            write_table(await_table(report_, labels_, limit_));
        }
        write_traced_threads();
        write_sampled_threads();
        write_tasks();
        write_table(process_table(report_, limit_));
        write_commands();
        write_untimed();
    }

private:
    void write_line(std::string_view line)
    {
        out_.append(text::elide(text::printable(line), width_)) += '\n';
        output_.end_record();
    }

    void write_lines(const std::vector<std::string>& lines)
    {
        for (const std::string& line : lines) {
            write_line(line);
        }
    }

    void write_table(const Table& table)
    {
        table.write(width_, out_);
        output_.end_record();
    }

    /// Joins phrases with commas, on as many lines as they need.
    void write_phrases(const std::vector<std::string>& phrases)
    {
        std::string line;
        for (const std::string& phrase : phrases) {
            if (!line.empty() && line.size() + phrase.size() + 3 > width_) {
                write_line(std::exchange(line, {}) + ',');
            }
            line.append(line.empty() ? "" : ", ").append(phrase);
        }
        if (!line.empty()) {
            write_line(line);
        }
    }

    /// Profiles and kernel traces have no date, and count from the epoch.
    std::string instant(std::int64_t time) const
    {
        constexpr std::int64_t year = std::int64_t{365} * 24 * 3600 * base::ns_per_second;
        if (time >= 0 && time < year) {
            return fmt::format("{}.{:03} s", time / base::ns_per_second,
                               time / base::ns_per_ms % 1000);
        }
        return zone_.format("%Y-%m-%d %H:%M:%E3S", absl::FromUnixNanos(time));
    }

    // These are empty where no sample has the figure, which hides their column.
    std::string sampled_time(std::uint64_t ns) const
    {
        return report_.sampled.time_ns > 0 ? human_duration(ns) : "";
    }
    std::string sampled_share(std::uint64_t ns) const
    {
        return report_.sampled.time_ns > 0 ? human_share(ns, report_.sampled.time_ns) : "";
    }
    std::string memory(std::uint64_t bytes) const
    {
        return report_.has_memory() ? human_bytes(bytes) : "";
    }

    void write_summary()
    {
        const analysis::Weights& sampled = report_.sampled;
        if (report_.is_running) {
            write_line(zone_.format("Still reading at %H:%M:%S", absl::Now()));
        } else if (!report_.is_complete) {
            write_line("Incomplete: the input stopped early, so calls in flight may have returned");
        }
        if (report_.calls > 0 || !report_.in_flight.empty() || sampled.samples == 0) {
            const std::vector<const InFlightRow*> open = open_calls();
            const std::string longest =
                open.empty() ? "" : fmt::format(" (for {})", human_duration(open[0]->open_ns));
            write_phrases({counted(report_.calls, "call"), human_count(report_.raised) + " raised",
                           human_count(open.size()) + " in flight" + longest,
                           human_duration(report_.traced_ns) + " traced"});
        }
        Cells phrases;
        const auto add_if = [&](bool applies, std::string_view phrase) {
            if (applies) {
                phrases.emplace_back(phrase);
            }
        };
        add_if(sampled.samples > 0, counted(sampled.samples, "sample"));
        add_if(sampled.time_ns > 0, human_duration(sampled.time_ns) + " sampled");
        add_if(sampled.gc_ns > 0, sampled_share(sampled.gc_ns) + " in GC");
        add_if(sampled.idle_ns > 0, sampled_share(sampled.idle_ns) + " idle");
        add_if(report_.has_memory(), human_bytes(sampled.allocated_bytes) + " allocated");
        add_if(report_.has_memory(), human_bytes(sampled.released_bytes) + " released");
        write_phrases(std::exchange(phrases, {}));

        const bool has_lost_count = report_.discarded_events > 0 || report_.discarded_packets > 0;
        add_if(report_.orphan_exits > 0, counted(report_.orphan_exits, "orphan exit"));
        add_if(report_.malformed > 0, counted(report_.malformed, "malformed line"));
        add_if(report_.discarded_events > 0, counted(report_.discarded_events, "discarded event"));
        add_if(report_.discarded_packets > 0,
               counted(report_.discarded_packets, "discarded packet"));
        add_if(report_.losses > 0 && !has_lost_count, "an unknown number of discarded events");
        write_phrases(phrases);
        if (report_.losses > 0 && std::ranges::any_of(report_.processes, &ProcessRow::is_stated)) {
            write_line("Not recorded: the discarded events, for which there was no room");
        }
        for (const std::string& what :
             std::span{report_.unrecorded}.first(std::min(limit_, report_.unrecorded.size()))) {
            out_.append("Not recorded: ").append(text::printable(what)) += '\n';
        }
        if (!report_.recorder_options.empty()) {
            out_ += text::printable(
                        fmt::format("Recorded with {}", fmt::join(report_.recorder_options, " "))) +
                    '\n';
        }
        if (!report_.has_metric) {
            write_line(fmt::format("The input has no {}", what_is_missing(report_.metric)));
        }
        if (std::ranges::any_of(report_.threads,
                                [](const ThreadRow* row) { return row->thread->calls_cross; })) {
            write_line(
                "Calls cross on some threads: callers there are inferred, and all calls count");
        }
    }

    void write_inputs()
    {
        Table table{"Inputs", {{"Length"}, {"Start"}, {"Mode", text}, {"Input", text}}, limit_};
        for (const InputRow& row : report_.inputs) {
            table.add_row([&] {
                const std::optional<TimeSpan> span = row.span;
                return Cells{span ? human_duration(base::elapsed(span->begin, span->end)) : "",
                             span ? instant(span->begin) : "", std::string{mode_of(*row.origin)},
                             std::string{analysis::label_of(*row.origin)}};
            });
        }
        write_table(table);
    }

    void write_call(const InFlightRow& row)
    {
        const std::string values = fmt::format(
            "({}{}{})", row.args, row.args.empty() || row.kwargs.empty() ? "" : ", ", row.kwargs);
        write_line(fmt::format("  {}{}", labels_.short_label_of(*row.function),
                               shows_arguments(*row.function, row.args, row.kwargs) ? values.c_str()
                                                                                    : ""));
        write_line(fmt::format("      since {} on thread {}{}", instant(row.started),
                               analysis::label_of(*row.thread), explanation_of(row)));
        if (!row.callers.empty()) {
            std::string line = "      called from ";
            for (const analysis::Function* caller : row.callers) {
                line.append(labels_.short_label_of(*caller)).append(" < ");
            }
            write_line(row.callers.size() < row.depth ? line + "…"
                                                      : line.substr(0, line.size() - 3));
        }
        write_line("      open for " + human_duration(row.open_ns));
        if (row.last_event) {
            write_line(
                fmt::format("      last event {} {}", row.last_event->name, row.last_event->text));
        }
    }

    /// Those that may have ended say least, so they come last. Otherwise the longest is first.
    std::vector<const InFlightRow*> open_calls() const
    {
        std::vector<const InFlightRow*> rows;
        for (const InFlightRow& row : report_.in_flight) {
            if (may_be_hung(row)) {
                rows.push_back(&row);
            }
        }
        std::ranges::sort(rows, {}, urgency_of);
        return rows;
    }

    void write_in_flight()
    {
        std::vector<const InFlightRow*> rows = open_calls();
        const std::size_t count = rows.size();
        // The innermost call of a hung thread says most, so its callers give way.
        std::stable_partition(rows.begin(), rows.end(),
                              [](auto* row) { return row->is_innermost; });
        rows.resize(std::min(limit_, count));
        std::ranges::sort(rows, {}, urgency_of);
        if (!rows.empty()) {
            out_ += report_.is_running ? "\nCalls in flight, longest first\n"
                                       : "\nCalls that never returned, longest first\n";
        }
        for (const InFlightRow* const row : rows) {
            write_call(*row);
        }
        text::write_omission(count, limit_, out_);
    }

    // Some programs leave calls by `longjmp` or `pthread_exit` all the time, and that is no fault.
    void write_counts(analysis::Unfinished state, std::string_view fate)
    {
        absl::flat_hash_map<const analysis::Function*, std::uint64_t> by_function;
        std::uint64_t total = 0;
        for (const InFlightRow& row : report_.in_flight) {
            if (row.state == state) {
                ++by_function[row.function];
                ++total;
            }
        }
        std::vector<std::pair<const analysis::Function*, std::uint64_t>> counts{by_function.begin(),
                                                                                by_function.end()};
        std::ranges::sort(counts, {}, [](const auto& count) {
            return std::pair{UINT64_MAX - count.second, count.first->index};
        });
        std::string line = " ";
        for (const auto& [function, count] : counts) {
            const std::string item =
                fmt::format(" {} {},", labels_.short_label_of(*function), human_count(count));
            if (line.size() > 1 && line.size() + item.size() + 2 > width_) {
                line += " …,";
                break;
            }
            line += item;
        }
        if (total > 0) {
            out_ += fmt::format("\n{} {}\n", counted(total, "call"), fate);
            write_line(std::string_view{line}.substr(0, line.size() - 1));
        }
    }

    void write_positions()
    {
        Table table{"Now", {{"Process"}, {"Thread", text}, {"State"}, {"In", text}}, limit_};
        for (const PositionRow& row : report_.positions) {
            table.add_row([&] {
                std::string place = label_of(*row.sites[0].function, row.sites[0].line,
                                             analysis::Grouping::Line, labels_);
                for (const analysis::Site& caller : std::span{row.sites}.subspan(1)) {
                    place.append(" < ").append(analysis::name_of(*caller.function));
                }
                return Cells{std::to_string(row.track->thread->process->pid.value_or(0)),
                             analysis::label_of(*row.track), row.is_idle ? "idle" : "", place};
            });
        }
        write_table(table);
    }

    void write_traced_threads()
    {
        Table table{"Traced threads",
                    {{"Calls"},
                     {"Raised"},
                     {"In flight"},
                     {"Functions", figure, 1},
                     {"Total"},
                     {"Thread", text}},
                    limit_};
        for (const ThreadRow* const thread : report_.threads) {
            if (const ThreadRow& row = *thread; !row.thread->is_sampled) {
                table.add_row([&] {
                    return Cells{human_count(row.count),       human_count(row.raised),
                                 human_count(row.in_flight),   human_count(row.functions),
                                 human_duration(row.total_ns), analysis::label_of(*row.thread)};
                });
            }
        }
        write_table(table);
    }

    void write_sampled_threads()
    {
        Table table{"Sampled threads",
                    {{"Samples"},
                     {"Total"},
                     {"GC"},
                     {"Idle"},
                     {"Allocated"},
                     {"Released", figure, 1},
                     {"Process"},
                     {"Thread", text}},
                    limit_};
        const analysis::Weights& all = report_.sampled;
        for (const ThreadRow* const thread : report_.threads) {
            const ThreadRow& row = *thread;
            const analysis::Weights& sum = report_.details_of(row).sampled;
            if (row.thread->is_sampled) {
                table.add_row([&] {
                    return Cells{human_count(row.count),
                                 sampled_time(row.total_ns),
                                 all.gc_ns > 0 ? human_share(sum.gc_ns, row.total_ns) : "",
                                 all.idle_ns > 0 ? human_share(sum.idle_ns, row.total_ns) : "",
                                 memory(sum.allocated_bytes),
                                 memory(sum.released_bytes),
                                 std::to_string(row.thread->process->pid.value_or(0)),
                                 analysis::label_of(*row.thread)};
                });
            }
        }
        write_table(table);
    }

    void write_tasks()
    {
        absl::flat_hash_map<std::pair<const analysis::Process*, std::uint64_t>,
                            const analysis::Track*>
            names;
        std::vector<const TaskRow*> rows = report_.tasks;
        for (const TaskRow* const row : rows) {
            names[{row->track->thread->process, row->track->number}] = row->track;
        }
        std::ranges::stable_sort(rows, {}, [](const TaskRow* row) { return row->has_finished; });
        const auto awaited_by = [&](const TaskRow& row) {
            std::string list;
            for (const std::uint64_t id : row.has_finished ? row.awaited : row.awaits) {
                const auto name = names.find(std::pair{row.track->thread->process, id});
                list += list.empty() ? "" : ", ";
                list += name != names.end() ? analysis::label_of(*name->second)
                                            : fmt::format("task {}", id);
            }
            return list;
        };
        Table table{"Tasks",
                    {{"Lifetime", figure, 1},
                     {"Running"},
                     {"State"},
                     {"Task", text},
                     {"Last seen in", text},
                     {"Awaits", text}},
                    limit_};
        for (const TaskRow* row : rows) {
            table.add_row([&] {
                return Cells{human_duration(base::elapsed(row->begin, row->end)),
                             human_duration(row->running_ns),
                             row->has_finished ? "done" : "pending",
                             analysis::label_of(*row->track),
                             row->stack.empty() ? ""
                                                : labels_.label_of(*row->stack.back().function),
                             awaited_by(*row)};
            });
        }
        write_table(table);
    }

    void write_commands()
    {
        Table table{"Commands", {{"Exit code"}, {"Command", text}}, limit_};
        for (const CommandRow& row : report_.commands) {
            table.add_row([&] {
                return Cells{row.exit_code ? std::to_string(*row.exit_code) : "none",
                             fmt::to_string(fmt::join(row.command, " "))};
            });
        }
        write_table(table);
    }

    void write_untimed()
    {
        using Count = std::pair<std::uint64_t, std::string>;
        const auto write_sorted = [&](const char* title, const char* heading,
                                      std::vector<Count> counts) {
            std::ranges::stable_sort(counts, std::greater{}, &Count::first);
            Table table{title, {{"Count"}, {heading, text}}, limit_};
            for (const Count& count : counts) {
                table.add_row([&] { return Cells{human_count(count.first), count.second}; });
            }
            write_table(table);
        };
        std::vector<Count> counts;
        for (const auto& [function, count] : report_.depth_entries) {
            counts.emplace_back(count, function);
        }
        write_sorted("Entries without times", "Function", std::exchange(counts, {}));
        for (const auto& [caller, callees] : report_.edges) {
            for (const auto& [callee, count] : callees) {
                counts.emplace_back(count, fmt::format("{} > {}", caller, callee));
            }
        }
        write_sorted("Call edges", "Caller > callee", std::move(counts));
    }

    const Report& report_;
    analysis::UniqueNames& labels_;
    std::size_t limit_;
    io::Output& output_;
    std::string& out_;
    std::size_t width_;
    text::TimeZone zone_ = text::TimeZone::local();
};

} // namespace

void write_text(const Report& report, analysis::UniqueNames& labels, std::size_t limit,
                io::Output& output, std::string& out)
{
    TextReport{report, labels, limit, output, out}.write();
}

} // namespace babelcall::plugin::report
