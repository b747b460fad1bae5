#include "report/fields.hpp"

#include "analysis/display_names.hpp"

namespace babelcall::plugin::report {

std::vector<Field> fields_of(const FunctionRow& row, const Report& report)
{
    const auto spread = [&](std::string_view name, std::uint64_t Durations::Spread::*member) {
        return row.spread ? Field{name, (*row.spread).*member} : Field{name};
    };
    const auto if_known = [](std::string_view name, bool is_known, auto value) {
        return is_known ? Field{name, value} : Field{name};
    };
    const bool has_cpu = row.is_traced() ? report.has_waits : report.has_cpu;
    const bool has_awaits = !row.is_traced() && !report.awaits.empty();
    std::vector<Field> fields{
        if_known("function", report.grouping != analysis::Grouping::File,
                 std::string_view{row.function->name}),
        {"file", row.function->file},
        {"kind", analysis::name_of(row.function->kind)},
        {"calls", row.totals.calls},
        {"raised", row.totals.raised},
        {"total_ns", row.totals.total_ns},
        {"outermost_ns", row.totals.outermost_ns},
        {"self_ns", row.totals.self_ns},
        spread("min_ns", &Durations::Spread::min),
        spread("max_ns", &Durations::Spread::max),
        spread("p50_ns", &Durations::Spread::p50),
        spread("p95_ns", &Durations::Spread::p95),
        spread("p99_ns", &Durations::Spread::p99),
        {"samples", row.sampled.samples},
        {"self_samples", row.sampled_self.samples},
        {"allocated_bytes", row.sampled.allocated_bytes},
        {"self_allocated_bytes", row.sampled_self.allocated_bytes},
        {"released_bytes", row.sampled.released_bytes},
        {"self_released_bytes", row.sampled_self.released_bytes},
        if_known("line", row.line > 0, static_cast<std::uint64_t>(row.line)),
        if_known("mean_ns", row.spread.has_value(),
                 row.spread ? (row.totals.total_ns - row.in_flight_ns) / row.spread->count : 0),
        if_known("cpu_ns", has_cpu, row.sampled.cpu_ns),
        if_known("self_cpu_ns", has_cpu, row.sampled_self.cpu_ns),
        if_known("gc_ns", !row.is_traced(), row.sampled.gc_ns),
        if_known("self_gc_ns", !row.is_traced(), row.sampled_self.gc_ns),
        {"in_flight", row.in_flight},
        {"in_flight_ns", row.in_flight_ns},
        if_known("await_ns", has_awaits, row.sampled.await_ns),
        if_known("self_await_ns", has_awaits, row.sampled_self.await_ns),
    };
    if (report.has_source) {
        fields.push_back(row.source ? Field{"source", *row.source} : Field{"source"});
    }
    fields.push_back(if_known("label", report.grouping != analysis::Grouping::File,
                              std::string_view{row.label}));
    return fields;
}

std::string_view name_of(analysis::Unfinished state)
{
    switch (state) {
    case analysis::Unfinished::Running:
        return "running";
    case analysis::Unfinished::Abandoned:
        return "abandoned";
    case analysis::Unfinished::ProcessEnded:
        return "process_ended";
    case analysis::Unfinished::ThreadEnded:
        return "thread_ended";
    default:
        return "maybe_discarded";
    }
}

std::string_view mode_of(const model::Origin& origin)
{
    return origin.mode == model::Mode::Unknown ? "" : model::name_of(origin.mode);
}

} // namespace babelcall::plugin::report
