#include "report/report_sink.hpp"

#include <algorithm>
#include <tuple>

#include "report/formats.hpp"

namespace babelcall::plugin {
namespace {

using Order = ReportSink::Order;

constexpr std::size_t rows_in_text = 30;

/// The greatest comes first. A memory profile has no times, so its sizes break ties.
std::pair<std::uint64_t, std::uint64_t> rank_of(const report::FunctionRow& row, Order order)
{
    switch (order) {
    case Order::Total:
        return {row.totals.outermost_ns, row.sampled.allocated_bytes};
    case Order::Inclusive:
        return {row.totals.inclusive_ns, row.sampled.allocated_bytes};
    case Order::Self:
        return {row.totals.self_ns, row.sampled_self.allocated_bytes};
    case Order::Calls:
        return {row.totals.calls, row.sampled.samples};
    case Order::Raised:
        return {row.totals.raised, row.totals.outermost_ns};
    case Order::Max:
        return {row.spread ? row.spread->max : 0, row.totals.outermost_ns};
    case Order::Memory:
        return {row.sampled.allocated_bytes, row.totals.outermost_ns};
    default:
        return {};
    }
}

void sort_functions(std::vector<report::FunctionRow>& rows, Order order)
{
    std::ranges::sort(rows, [&](const report::FunctionRow& one, const report::FunctionRow& other) {
        const auto key = [&](const report::FunctionRow& named, const report::FunctionRow& ranked) {
            const analysis::Function& function = *named.function;
            return std::tuple{rank_of(ranked, order), std::string_view{function.name},
                              std::string_view{function.file}, function.kind};
        };
        return key(one, other) < key(other, one);
    });
}

} // namespace

ReportSink::ReportSink(const bt2::Setup& setup)
    : SpanSink{setup, collector_}, format_{setup.params.choice<Format>("format").value_or(
                                       Format::Text)},
      order_{setup.params.choice<Order>("sort").value_or(Order::Total)},
      limit_{setup.params.count("limit").value_or(format_ == Format::Text ? rows_in_text : 0)}
{}

void ReportSink::write_view()
{
    report::Report& report = collector_.report();
    report.is_complete = is_complete();
    if (report.inputs.empty()) {
        components::warn_of_missing_spans(log(), spans());
    }
    if (const std::string warning = spans().restart_warning(); !warning.empty()) {
        log().warning("{}", warning);
    }
    sort_functions(report.functions,
                   order_ == Order::Total && format_ == Format::Text ? Order::Inclusive : order_);
    const std::size_t limit = limit_ == 0 ? SIZE_MAX : limit_;
    if (format_ == Format::Text) {
        analysis::FunctionLabels labels{spans().catalog()};
        report::write_text(report, labels, limit, output());
    } else {
        (format_ == Format::Json ? report::write_json : report::write_csv)(report, limit, output());
    }
}

} // namespace babelcall::plugin
