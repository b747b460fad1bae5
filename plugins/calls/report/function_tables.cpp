#include "report/function_tables.hpp"

#include <array>

#include <fmt/core.h>

#include "text/units.hpp"

namespace babelcall::plugin::report {
namespace {

using analysis::Metric;
using text::human_count;
using text::human_duration;
using text::human_share;
using text::Table;
using Cells = std::vector<std::string>;

struct Words {
    std::string_view plural;
    std::string_view heading;
};

Words words_for(analysis::Grouping grouping)
{
    constexpr std::array<Words, 3> words{
        {{"functions", "Function"}, {"lines", "Line"}, {"files", "File"}}};
    return words.at(static_cast<std::size_t>(grouping));
}

} // namespace

Table traced_table(const Report& report, analysis::UniqueNames& labels, std::size_t limit)
{
    // Concurrent calls that happen to nest are in `traced_ns` only once.
    const bool is_cpu = report.metric == Metric::Cpu;
    std::uint64_t whole_ns = is_cpu ? 0 : report.traced_ns;
    for (const FunctionRow& row : report.functions) {
        if (row.is_traced()) {
            whole_ns = is_cpu ? whole_ns + row.sampled_self.cpu_ns
                              : std::max(whole_ns, row.totals.inclusive_ns);
        }
    }
    const Words words = words_for(report.grouping);
    Table table{fmt::format("Traced {}{}", words.plural, is_cpu ? ": time outside waits" : ""),
                {{"Calls"},
                 {"In flight", Table::Kind::Figure, 1},
                 {"Raised"},
                 {"Total"},
                 {"Share", Table::Kind::Figure, 1},
                 {"Self"},
                 {"Min", Table::Kind::MinorFigure, 4},
                 {"p50", Table::Kind::MinorFigure, 2},
                 {"p95", Table::Kind::MinorFigure, 5},
                 {"p99", Table::Kind::MinorFigure, 3},
                 {"Max"},
                 {words.heading, Table::Kind::Text},
                 {"Source", Table::Kind::Text}},
                limit};
    for (const FunctionRow& row : report.functions) {
        const auto spread = [&](std::uint64_t Durations::Spread::*member) {
            return row.spread && !is_cpu ? human_duration((*row.spread).*member) : "";
        };
        if (row.is_traced()) {
            table.add_row([&] {
                using Spread = Durations::Spread;
                const std::uint64_t total_ns =
                    is_cpu ? row.sampled.cpu_ns : row.totals.inclusive_ns;
                return Cells{human_count(row.totals.calls),
                             row.in_flight > 0 ? human_count(row.in_flight) : "",
                             human_count(row.totals.raised),
                             human_duration(total_ns),
                             human_share(total_ns, whole_ns),
                             human_duration(is_cpu ? row.sampled_self.cpu_ns : row.totals.self_ns),
                             spread(&Spread::min),
                             spread(&Spread::p50),
                             spread(&Spread::p95),
                             spread(&Spread::p99),
                             spread(&Spread::max),
                             label_of(*row.function, row.line, report.grouping, labels),
                             row.source.value_or("")};
            });
        }
    }
    return table;
}

Table sampled_table(const Report& report, analysis::UniqueNames& labels, std::size_t limit)
{
    const Metric metric = report.metric;
    const Words words = words_for(report.grouping);
    Table table{metric == Metric::Time
                    ? fmt::format("Sampled {}", words.plural)
                    : fmt::format("Sampled {}: {}", words.plural, title_of(metric)),
                {{"Self"},
                 {"Share"},
                 {"Total"},
                 {"Share", Table::Kind::Figure, 1},
                 {"Allocated", Table::Kind::Figure, 2},
                 {"By itself", Table::Kind::Figure, 3},
                 {"Released", Table::Kind::Figure, 4},
                 {words.heading, Table::Kind::Text},
                 {"Source", Table::Kind::Text}},
                limit};
    const std::uint64_t whole = report.sampled.in(metric);
    // Empty cells hide their column.
    const auto bytes = [&](bool applies, std::uint64_t count) {
        return applies && report.has_memory() ? text::human_bytes(count) : "";
    };
    const bool adds_memory = metric == Metric::Time && !report.has_source;
    for (const FunctionRow& row : report.functions) {
        if (!row.is_traced()) {
            table.add_row([&] {
                return Cells{
                    human_amount(row.sampled_self.in(metric), metric),
                    human_share(row.sampled_self.in(metric), whole),
                    human_amount(row.sampled.in(metric), metric),
                    human_share(row.sampled.in(metric), whole),
                    bytes(adds_memory, row.sampled.allocated_bytes),
                    bytes(adds_memory, row.sampled_self.allocated_bytes),
                    bytes(adds_memory || metric == Metric::Memory, row.sampled.released_bytes),
                    label_of(*row.function, row.line, report.grouping, labels),
                    row.source.value_or("")};
            });
        }
    }
    return table;
}

Table await_table(const Report& report, analysis::UniqueNames& labels, std::size_t limit)
{
    Table table{"Where tasks waited",
                {{"Total"},
                 {"Share", Table::Kind::Figure, 1},
                 {"Self"},
                 {words_for(report.grouping).heading, Table::Kind::Text}},
                limit};
    for (const analysis::GroupTotals& row : report.awaits) {
        table.add_row([&] {
            return Cells{human_duration(row.inclusive.await_ns),
                         human_share(row.inclusive.await_ns, report.sampled.await_ns),
                         human_duration(row.own.await_ns),
                         label_of(*row.function, row.line, report.grouping, labels)};
        });
    }
    return table;
}

} // namespace babelcall::plugin::report
