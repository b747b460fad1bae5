#include <span>

#include "report/fields.hpp"
#include "report/formats.hpp"
#include "report/json_writer.hpp"
#include "text/dates.hpp"

namespace babelcall::plugin::report {
namespace {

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

void write_sampled(JsonWriter& json, const SampleSum& sum)
{
    json.member("gc_ns", sum.gc_ns);
    json.member("idle_ns", sum.idle_ns);
    json.member("allocated_bytes", sum.allocated_bytes);
    json.member("released_bytes", sum.released_bytes);
}

void write_place(JsonWriter& json, const analysis::Thread& thread)
{
    json.member("thread", thread.name);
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

void write_members(JsonWriter& json, const FunctionRow& row)
{
    for (const Field& field : fields_of(row)) {
        std::visit([&](auto value) { json.member(field.name, value); }, field.value);
    }
}

void write_members(JsonWriter& json, const ThreadRow& row)
{
    write_place(json, *row.thread);
    json.member("iid", row.thread->is_sampled ? std::optional{row.thread->iid} : std::nullopt);
    json.member("calls", row.calls);
    json.member("raised", row.raised);
    json.member("in_flight", row.in_flight);
    json.member("samples", row.sampled.samples);
    json.member("functions", row.functions);
    json.member("total_ns", row.total_ns);
    write_sampled(json, row.sampled);
    json.array_member("cpus", row.cpus);
}

void write_members(JsonWriter& json, const InFlightRow& row)
{
    static const absl::TimeZone zone = text::load_time_zone(std::nullopt);
    json.member("call_id", row.call_id);
    json.member("function", row.function->name);
    write_place(json, *row.thread);
    json.member("args", row.args);
    json.member("kwargs", row.kwargs);
    json.member("started",
                absl::FormatTime("%Y-%m-%dT%H:%M:%E6S%Ez", absl::FromUnixNanos(row.started), zone));
    json.member("started_ns", row.started);
    json.member("cpu", row.cpu >= 0 ? std::optional{row.cpu} : std::nullopt);
    json.member("state", name_of(row.state));
    json.member("depth", row.depth);
    json.array_member("callers", row.callers,
                      [&](const analysis::Function* caller) { json.value(caller->name); });
}

void write_members(JsonWriter& json, const TaskRow& row)
{
    json.member("task_id", row.track->task_id);
    json.member("name", row.track->name);
    write_place(json, *row.track->thread);
    write_span(json, TimeSpan{row.begin, row.end});
    json.member("finished", row.has_finished);
    json.member("samples", row.running.samples);
    json.member("running_ns", row.running.time_ns);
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

template <typename Rows>
void write_rows(JsonWriter& json, std::string_view name, const Rows& rows)
{
    json.array_member(name, rows,
                      [&](const auto& row) { json.object([&] { write_members(json, row); }); });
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
    JsonWriter json{output};
    json.object([&] {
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
        write_rows(json, "inputs", report.inputs);
        write_rows(json, "functions",
                   std::span{report.functions}.first(std::min(limit, report.functions.size())));
        write_rows(json, "threads", report.threads);
        write_rows(json, "in_flight", report.in_flight);
        write_rows(json, "tasks", report.tasks);
        write_rows(json, "commands", report.commands);
        write_untimed(json, report);
    });
}

} // namespace babelcall::plugin::report
