#include <span>

#include "analysis/display_names.hpp"
#include "report/fields.hpp"
#include "report/formats.hpp"
#include "report/locks.hpp"
#include "text/json_writer.hpp"
#include "text/time_zone.hpp"

namespace babelcall::plugin::report {
namespace {

using text::JsonWriter;

std::optional<std::string_view> unless_empty(std::string_view text)
{
    return text.empty() ? std::nullopt : std::optional{text};
}

void write_span(JsonWriter& json, const std::optional<TimeSpan>& span)
{
    json.member("begin_ns", span ? std::optional{span->begin} : std::nullopt);
    json.member("end_ns", span ? std::optional{span->end} : std::nullopt);
}

std::optional<TimeSpan> whole_span(const Report& report)
{
    std::optional<TimeSpan> whole;
    for (const InputRow& input : report.inputs) {
        if (const std::optional<TimeSpan> span = input.span) {
            const TimeSpan known = whole.value_or(*span);
            whole = {std::min(known.begin, span->begin), std::max(known.end, span->end)};
        }
    }
    return whole;
}

void write_sampled(JsonWriter& json, const analysis::Weights& sum)
{
    json.member("gc_ns", sum.gc_ns);
    json.member("idle_ns", sum.idle_ns);
    json.member("allocated_bytes", sum.allocated_bytes);
    json.member("released_bytes", sum.released_bytes);
}

void write_place(JsonWriter& json, const analysis::Thread& thread)
{
    json.member("thread", thread.name);
    json.member("thread_label", analysis::label_of(thread));
    json.member("pid", thread.process->pid);
    json.member("input", thread.process->origin->name);
}

void write_members(JsonWriter& json, const InputRow& row)
{
    json.member("input", row.origin->name);
    json.member("hostname", unless_empty(row.origin->hostname));
    json.member("mode", unless_empty(mode_of(*row.origin)));
    write_span(json, row.span);
}

void write_members(JsonWriter& json, const FunctionRow& row, const Report& report)
{
    for (const Field& field : fields_of(row, report)) {
        std::visit([&](auto value) { json.member(field.name, value); }, field.value);
    }
}

void write_members(JsonWriter& json, const ThreadRow& row, const ThreadDetails& details)
{
    write_place(json, *row.thread);
    json.member("iid", row.thread->is_sampled ? std::optional{row.thread->iid} : std::nullopt);
    json.member("calls", row.thread->is_sampled ? 0 : row.count);
    json.member("raised", row.raised);
    json.member("in_flight", row.in_flight);
    json.member("samples", row.thread->is_sampled ? row.count : 0);
    json.member("functions", row.functions);
    json.member("total_ns", row.total_ns);
    write_sampled(json, details.sampled);
    json.array_member("cpus", details.cpus);
    json.member("calls_cross", row.thread->calls_cross);
}

void write_members(JsonWriter& json, const InFlightRow& row)
{
    static const text::TimeZone zone = text::TimeZone::local();
    json.member("call_id", row.call_id);
    json.member("function", row.function->name);
    write_place(json, *row.thread);
    json.member("args", row.args);
    json.member("kwargs", row.kwargs);
    json.member("started", zone.format("%Y-%m-%dT%H:%M:%E6S%Ez", absl::FromUnixNanos(row.started)));
    json.member("started_ns", row.started);
    json.member("open_ns", row.open_ns);
    json.member("cpu", row.cpu >= 0 ? std::optional{row.cpu} : std::nullopt);
    json.member("state", name_of(row.state));
    json.member("depth", row.depth);
    json.array_member("callers", row.callers,
                      [&](const analysis::Function* caller) { json.value(caller->name); });
    json.key("last_event");
    if (const KeptEvent* const mark = row.last_event.get()) {
        json.object([&] {
            json.member("name", mark->name);
            json.member("text", mark->text);
            json.member("time_ns", mark->time);
        });
    } else {
        json.value(std::monostate{});
    }
}

void write_members(JsonWriter& json, const TaskRow* task)
{
    const TaskRow& row = *task;
    json.member("task_id", row.track->number);
    json.member("name", analysis::label_of(*row.track));
    write_place(json, *row.track->thread);
    write_span(json, TimeSpan{row.begin, row.end});
    json.member("finished", row.has_finished);
    json.member("samples", row.samples);
    json.member("running_ns", row.running_ns);
    json.array_member("awaits", row.awaits);
    json.array_member("awaited", row.awaited);
    json.array_member("stack", row.stack, [&](const analysis::Site& site) {
        json.object([&] {
            json.member("function", site.function->name);
            json.member("file", site.function->file);
            json.member("line", site.line);
        });
    });
}

void write_members(JsonWriter& json, const CommandRow& row)
{
    json.array_member("command", row.command);
    json.member("exit_code", row.exit_code);
}

void write_members(JsonWriter& json, const ProcessRow& row)
{
    json.member("pid", row.process->pid);
    json.member("input", row.process->origin->name);
    json.member("command", row.command);
    json.member("exit_code", row.code_of(model::EndCause::Exit));
    json.member("signal", row.code_of(model::EndCause::Signal));
    json.member("threads", row.threads);
    json.member("calls", row.calls);
    json.member("traced_ns", row.traced_ns);
    json.member("samples", row.samples);
    json.member("sampled_ns", row.sampled_ns);
    json.member("cpu_ns", row.time(&model::ProcessEnd::cpu_ns));
    json.member("cpu_wait_ns", row.time(&model::ProcessEnd::cpu_wait_ns));
}

void write_members(JsonWriter& json, const LockRow* row)
{
    json.member("lock", row->lock);
    json.member("pid", row->process->pid);
    json.member("waits", row->waits);
    json.member("total_ns", row->total_ns);
    json.member("max_ns", row->max_ns);
    json.array_member("waiters", by_time(row->waiters), [&](const auto& waiter) {
        json.object([&] {
            json.member("function", waiter.first->name);
            json.member("total_ns", waiter.second);
        });
    });
    json.array_member("holders", by_time(row->holders), [&](const auto& holder) {
        json.object([&] {
            json.member("thread", holder.first.substr(0, holder.first.find(' ')));
            json.member("thread_label", holder.first);
            json.member("total_ns", holder.second);
        });
    });
}

void write_cycle(JsonWriter& json, const Deadlock& cycle)
{
    json.open('[');
    for (std::size_t i = 0; i < cycle.size(); ++i) {
        json.object([&] {
            json.member("thread", cycle[i]->thread->name);
            json.member("lock", cycle[i]->args);
            json.member("held_by", cycle[(i + 1) % cycle.size()]->thread->name);
        });
    }
    json.close(']');
}

void write_untimed(JsonWriter& json, const Report& report)
{
    json.array_member("depth_entries", report.depth_entries, [&](const auto& entries) {
        json.object([&] {
            json.member("function", entries.first);
            json.member("count", entries.second);
        });
    });
    json.array_member("edges", report.edges, [&](const auto& from) {
        for (const auto& to : from.second) {
            json.object([&] {
                json.member("caller", from.first);
                json.member("callee", to.first);
                json.member("count", to.second);
            });
        }
    });
}

} // namespace

void write_json(const Report& report, std::size_t limit, io::Output& output)
{
    JsonWriter json{output.buffer(), {.levels_with_lines = 2, .is_spaced = true}};
    const auto write_rows = [&](std::string_view name, const auto& rows) {
        json.array_member(name, rows, [&](const auto& row) {
            json.object([&] {
                if constexpr (std::is_same_v<decltype(row), const ThreadRow* const&>) {
                    write_members(json, *row, report.details_of(*row));
                } else if constexpr (std::is_same_v<decltype(row), const FunctionRow&>) {
                    write_members(json, row, report);
                } else {
                    write_members(json, row);
                }
            });
            output.end_record();
        });
    };
    json.object([&] {
        json.member("complete", report.is_complete);
        json.member("calls", report.calls);
        json.member("raised", report.raised);
        json.member("orphan_exits", report.orphan_exits);
        json.member("malformed", report.malformed);
        json.member("samples", report.sampled.samples);
        json.member("discarded", report.discarded_events);
        json.member("discarded_packets", report.discarded_packets);
        write_span(json, whole_span(report));
        json.member("traced_ns", report.traced_ns);
        json.member("sampled_ns", report.sampled.time_ns);
        write_sampled(json, report.sampled);
        json.member("await_ns", report.sampled.await_ns);
        write_rows("inputs", report.inputs);
        write_rows("functions",
                   std::span{report.functions}.first(std::min(limit, report.functions.size())));
        write_rows("threads", report.threads);
        write_rows("in_flight", report.in_flight);
        write_rows("tasks", report.tasks);
        write_rows("commands", report.commands);
        write_rows("processes", report.processes);
        json.array_member("not_recorded", report.unrecorded);
        json.array_member("recorder_options", report.recorder_options);
        write_rows("locks", report.locks);
        json.array_member("deadlocks", report.deadlocks,
                          [&](const Deadlock& cycle) { write_cycle(json, cycle); });
        write_untimed(json, report);
    });
}

} // namespace babelcall::plugin::report
