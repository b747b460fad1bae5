#include <algorithm>

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include "analysis/labels.hpp"
#include "base/time.hpp"
#include "report/fields.hpp"
#include "report/formats.hpp"
#include "report/text_table.hpp"
#include "text/dates.hpp"
#include "text/escape.hpp"
#include "text/units.hpp"
#include "text/widths.hpp"

namespace babelcall::plugin::report {
namespace {

using Cells = std::vector<std::string>;
using text::human_bytes;
using text::human_count;
using text::human_duration;
using text::human_share;

constexpr auto text = TextTable::Kind::Text;
constexpr auto figure = TextTable::Kind::Figure;
constexpr std::size_t width_without_terminal = 120;

std::string counted(std::uint64_t count, std::string_view noun)
{
    return fmt::format("{} {}{}", human_count(count), noun, count == 1 ? "" : "s");
}

std::string_view explanation_of(analysis::Unfinished state)
{
    switch (state) {
    case analysis::Unfinished::Running:
        return "";
    case analysis::Unfinished::Abandoned:
        return "; its caller ended without it";
    default:
        return "; its exit may have been discarded";
    }
}

class TextReport {
public:
    TextReport(const Report& report, std::size_t limit, io::Output& output)
        : report_{report}, limit_{limit}, output_{output}, width_{output.terminal_width().value_or(
                                                               width_without_terminal)}
    {}

    void write()
    {
        write_summary();
        write_inputs();
        write_in_flight();
        write_traced_functions();
        write_sampled_functions();
        write_traced_threads();
        write_sampled_threads();
        write_tasks();
        write_commands();
        write_untimed();
    }

private:
    void write_line(std::string_view line)
    {
        output_.print("{}\n", text::elide(text::printable(line), width_));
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
        return absl::FormatTime("%Y-%m-%d %H:%M:%E3S", absl::FromUnixNanos(time), zone_);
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
    std::string memory(std::uint64_t bytes) const { return has_memory() ? human_bytes(bytes) : ""; }
    bool has_memory() const
    {
        return report_.sampled.allocated_bytes > 0 || report_.sampled.released_bytes > 0;
    }

    void write_summary()
    {
        const SampleSum& sampled = report_.sampled;
        if (report_.calls > 0 || !report_.in_flight.empty() || sampled.samples == 0) {
            write_phrases({counted(report_.calls, "call"), human_count(report_.raised) + " raised",
                           human_count(report_.in_flight.size()) + " in flight",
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
        add_if(has_memory(), human_bytes(sampled.allocated_bytes) + " allocated");
        add_if(has_memory(), human_bytes(sampled.released_bytes) + " released");
        write_phrases(std::exchange(phrases, {}));

        const bool has_lost_count = report_.discarded_events > 0 || report_.discarded_packets > 0;
        add_if(report_.orphan_exits > 0, counted(report_.orphan_exits, "orphan exit"));
        add_if(report_.malformed > 0, counted(report_.malformed, "malformed line"));
        add_if(report_.discarded_events > 0, counted(report_.discarded_events, "discarded event"));
        add_if(report_.discarded_packets > 0,
               counted(report_.discarded_packets, "discarded packet"));
        add_if(report_.losses > 0 && !has_lost_count, "an unknown number of discarded events");
        write_phrases(phrases);
    }

    void write_inputs()
    {
        TextTable table{"Inputs", {{"Length"}, {"Start"}, {"Mode", text}, {"Input", text}}, limit_};
        for (const InputRow& row : report_.inputs) {
            table.add_row([&] {
                const std::optional<TimeSpan> span = row.span;
                return Cells{span ? human_duration(base::elapsed(span->begin, span->end)) : "",
                             span ? instant(span->begin) : "", std::string{mode_of(*row.origin)},
                             std::string{analysis::label_of(*row.origin)}};
            });
        }
        table.write(width_, output_);
    }

    void write_call(const InFlightRow& row)
    {
        write_line(fmt::format("  {}({}{}{})", analysis::name_of(*row.function), row.args,
                               row.args.empty() || row.kwargs.empty() ? "" : ", ", row.kwargs));
        write_line(fmt::format("      since {} on thread {}{}", instant(row.started),
                               analysis::label_of(*row.thread), explanation_of(row.state)));
        if (!row.callers.empty()) {
            std::string line = "      called from ";
            for (const analysis::Function* caller : row.callers) {
                line.append(analysis::name_of(*caller)).append(" < ");
            }
            write_line(row.callers.size() < row.depth ? line + "…"
                                                      : line.substr(0, line.size() - 3));
        }
    }

    // The innermost call of a hung thread says most, and those that may have ended say least.
    void write_in_flight()
    {
        std::vector<const InFlightRow*> rows;
        rows.reserve(report_.in_flight.size());
        for (const InFlightRow& row : report_.in_flight) {
            rows.push_back(&row);
        }
        std::ranges::reverse(rows);
        std::ranges::stable_sort(rows, {}, [](const InFlightRow* row) { return row->state; });
        if (!rows.empty()) {
            output_.write("\nCalls that never returned, latest first\n");
        }
        for (std::size_t i = 0; i < std::min(limit_, rows.size()); ++i) {
            write_call(*rows[i]);
        }
        write_omission(rows.size(), limit_, output_);
    }

    void write_traced_functions()
    {
        TextTable table{"Traced functions",
                        {{"Calls"},
                         {"Raised"},
                         {"Total"},
                         {"Share", figure, 1},
                         {"Self"},
                         {"Min", figure, 4},
                         {"p50", figure, 2},
                         {"p95", figure, 5},
                         {"p99", figure, 3},
                         {"Max"},
                         {"Function", text}},
                        limit_};
        for (const FunctionRow& row : report_.functions) {
            const auto spread = [&](std::uint64_t Durations::Spread::*member) {
                return row.spread ? human_duration((*row.spread).*member) : "";
            };
            if (row.is_traced()) {
                table.add_row([&] {
                    using Spread = Durations::Spread;
                    return Cells{human_count(row.calls),
                                 human_count(row.raised),
                                 human_duration(row.outermost_ns),
                                 human_share(row.outermost_ns, report_.traced_ns),
                                 human_duration(row.self_ns),
                                 spread(&Spread::min),
                                 spread(&Spread::p50),
                                 spread(&Spread::p95),
                                 spread(&Spread::p99),
                                 spread(&Spread::max),
                                 analysis::label_of(*row.function)};
                });
            }
        }
        table.write(width_, output_);
    }

    void write_sampled_functions()
    {
        TextTable table{"Sampled functions",
                        {{"Total"},
                         {"Share"},
                         {"Self"},
                         {"Share", figure, 1},
                         {"Allocated"},
                         {"By itself", figure, 2},
                         {"Released", figure, 3},
                         {"Function", text}},
                        limit_};
        for (const FunctionRow& row : report_.functions) {
            if (!row.is_traced()) {
                table.add_row([&] {
                    return Cells{sampled_time(row.total_ns),
                                 sampled_share(row.total_ns),
                                 sampled_time(row.self_ns),
                                 sampled_share(row.self_ns),
                                 memory(row.sampled.allocated_bytes),
                                 memory(row.sampled_self.allocated_bytes),
                                 memory(row.sampled.released_bytes),
                                 analysis::label_of(*row.function)};
                });
            }
        }
        table.write(width_, output_);
    }

    void write_traced_threads()
    {
        TextTable table{"Traced threads",
                        {{"Calls"},
                         {"Raised"},
                         {"In flight"},
                         {"Functions", figure, 1},
                         {"Total"},
                         {"Thread", text}},
                        limit_};
        for (const ThreadRow& row : report_.threads) {
            if (!row.thread->is_sampled) {
                table.add_row([&] {
                    return Cells{human_count(row.calls),       human_count(row.raised),
                                 human_count(row.in_flight),   human_count(row.functions),
                                 human_duration(row.total_ns), analysis::label_of(*row.thread)};
                });
            }
        }
        table.write(width_, output_);
    }

    void write_sampled_threads()
    {
        TextTable table{"Sampled threads",
                        {{"Samples"},
                         {"Total"},
                         {"GC"},
                         {"Idle"},
                         {"Allocated"},
                         {"Released", figure, 1},
                         {"Process"},
                         {"Thread", text}},
                        limit_};
        const SampleSum& all = report_.sampled;
        for (const ThreadRow& row : report_.threads) {
            const SampleSum& sum = row.sampled;
            if (row.thread->is_sampled) {
                table.add_row([&] {
                    return Cells{human_count(sum.samples),
                                 sampled_time(sum.time_ns),
                                 all.gc_ns > 0 ? human_share(sum.gc_ns, sum.time_ns) : "",
                                 all.idle_ns > 0 ? human_share(sum.idle_ns, sum.time_ns) : "",
                                 memory(sum.allocated_bytes),
                                 memory(sum.released_bytes),
                                 std::to_string(row.thread->process->pid.value_or(0)),
                                 analysis::label_of(*row.thread)};
                });
            }
        }
        table.write(width_, output_);
    }

    void write_tasks()
    {
        absl::flat_hash_map<std::pair<const analysis::Process*, std::uint64_t>, std::string_view>
            names;
        std::vector<const TaskRow*> rows;
        for (const TaskRow& row : report_.tasks) {
            names[{row.track->thread->process, row.track->task_id}] = row.track->name;
            rows.push_back(&row);
        }
        std::ranges::stable_sort(rows, {}, [](const TaskRow* row) { return row->has_finished; });
        const auto awaited_by = [&](const TaskRow& row) {
            std::string list;
            for (const std::uint64_t id : row.has_finished ? row.awaited : row.awaits) {
                const auto name = names.find(std::pair{row.track->thread->process, id});
                list += list.empty() ? "" : ", ";
                list +=
                    name != names.end() ? std::string{name->second} : fmt::format("task {}", id);
            }
            return list;
        };
        TextTable table{"Tasks",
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
                             human_duration(row->running.time_ns),
                             row->has_finished ? "done" : "pending",
                             row->track->name,
                             row->stack.empty() ? ""
                                                : analysis::label_of(*row->stack.back().function),
                             awaited_by(*row)};
            });
        }
        table.write(width_, output_);
    }

    void write_commands()
    {
        TextTable table{"Commands", {{"Exit code"}, {"Command", text}}, limit_};
        for (const CommandRow& row : report_.commands) {
            table.add_row([&] {
                return Cells{row.exit_code ? std::to_string(*row.exit_code) : "none",
                             fmt::to_string(fmt::join(row.command, " "))};
            });
        }
        table.write(width_, output_);
    }

    void write_untimed()
    {
        using Count = std::pair<std::uint64_t, std::string>;
        const auto write_counts = [&](const char* title, const char* heading,
                                      std::vector<Count> counts) {
            std::ranges::stable_sort(counts, std::greater{}, &Count::first);
            TextTable table{title, {{"Count"}, {heading, text}}, limit_};
            for (const Count& count : counts) {
                table.add_row([&] { return Cells{human_count(count.first), count.second}; });
            }
            table.write(width_, output_);
        };
        std::vector<Count> counts;
        for (const auto& [function, count] : report_.depth_entries) {
            counts.emplace_back(count, function);
        }
        write_counts("Entries without times", "Function", std::exchange(counts, {}));
        for (const auto& [caller, callees] : report_.edges) {
            for (const auto& [callee, count] : callees) {
                counts.emplace_back(count, fmt::format("{} > {}", caller, callee));
            }
        }
        write_counts("Call edges", "Caller > callee", std::move(counts));
    }

    const Report& report_;
    std::size_t limit_;
    io::Output& output_;
    std::size_t width_;
    absl::TimeZone zone_ = text::load_time_zone(std::nullopt);
};

} // namespace

void write_text(const Report& report, std::size_t limit, io::Output& output)
{
    TextReport{report, limit, output}.write();
}

} // namespace babelcall::plugin::report
