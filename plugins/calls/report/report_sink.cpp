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
        return {row.outermost_ns, row.sampled.allocated_bytes};
    case Order::Self:
        return {row.self_ns, row.sampled_self.allocated_bytes};
    case Order::Calls:
        return {row.calls, row.sampled.samples};
    case Order::Raised:
        return {row.raised, row.outermost_ns};
    case Order::Max:
        return {row.spread ? row.spread->max : 0, row.outermost_ns};
    case Order::Memory:
        return {row.sampled.allocated_bytes, row.outermost_ns};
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
    report::Report report = collector_.take_report();
    if (report.inputs.empty()) {
        components::warn_of_missing_spans(log(), spans());
    }
    sort_functions(report.functions, order_);
    std::ranges::stable_sort(report.threads, std::greater{}, &report::ThreadRow::total_ns);
    constexpr std::array writers{report::write_text, report::write_json, report::write_csv};
    writers[static_cast<std::size_t>(format_)](report, limit_ == 0 ? SIZE_MAX : limit_, output());
}

} // namespace babelcall::plugin
