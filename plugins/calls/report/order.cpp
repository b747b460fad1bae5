#include "report/order.hpp"

#include <tuple>

namespace babelcall::plugin::report {
namespace {

using Rank = std::pair<std::uint64_t, std::uint64_t>;

/// The greatest comes first. A memory profile has no times, so its sizes break ties.
Rank rank_of(const FunctionRow& row, Order order)
{
    switch (order) {
    case Order::Total:
        return {row.totals.outermost_ns, row.sampled.allocated_bytes};
    case Order::Inclusive:
    case Order::Telling:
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

} // namespace

void sort_functions(Report& report, Order order, bool weighs_by_metric)
{
    const auto rank = [&](const FunctionRow& row) -> Rank {
        const std::uint64_t own = row.sampled_self.in(report.metric);
        const std::uint64_t total = row.sampled.in(report.metric);
        if ((order == Order::Telling && !row.is_traced()) ||
            (order == Order::Self && weighs_by_metric)) {
            return {own, total};
        }
        if ((order == Order::Total || order == Order::Inclusive || order == Order::Telling) &&
            weighs_by_metric) {
            return {total, own};
        }
        return rank_of(row, order);
    };
    const bool has_names = report.grouping != analysis::Grouping::File;
    const auto key = [&](const FunctionRow& named, const FunctionRow& ranked) {
        const analysis::Function& function = *named.function;
        return std::tuple{rank(ranked),
                          has_names ? std::string_view{function.qualified_name} : "",
                          has_names ? std::string_view{function.name} : "",
                          std::string_view{function.file},
                          function.kind,
                          named.line};
    };
    std::ranges::sort(report.functions, [&](const FunctionRow& one, const FunctionRow& other) {
        return key(one, other) < key(other, one);
    });
}

} // namespace babelcall::plugin::report
