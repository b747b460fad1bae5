#include "report/fields.hpp"

#include "analysis/labels.hpp"

namespace babelcall::plugin::report {

std::array<Field, 19> fields_of(const FunctionRow& row)
{
    const auto spread = [&](std::string_view name, std::uint64_t Durations::Spread::*member) {
        return row.spread ? Field{name, (*row.spread).*member} : Field{name};
    };
    return {{
        {"function", row.function->name},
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
    }};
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
    default:
        return "maybe_discarded";
    }
}

std::string_view mode_of(const model::Origin& origin)
{
    return origin.mode == model::Mode::Unknown ? "" : model::name_of(origin.mode);
}

} // namespace babelcall::plugin::report
