#include "diff/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "diff/significance.hpp"

namespace babelcall::plugin::diff {
namespace {

using analysis::Grouping;
using analysis::Metric;

Figures figures_of(const analysis::GroupTotals& sums, Metric metric)
{
    const Metric time = metric == Metric::Memory ? Metric::Time : metric;
    Figures figures{sums.calls.calls,  sums.inclusive.samples,         sums.inclusive.in(time),
                    sums.own.in(time), sums.inclusive.allocated_bytes, sums.own.allocated_bytes};
    if (sums.function->kind == analysis::FunctionKind::Traced) {
        figures.variance = variance_of_calls(sums);
        // Recorded durations, as in the report, unless some calls have none.
        if (sums.calls.calls > 0 && sums.calls.self_ns == sums.own.time_ns) {
            figures.total_ns = sums.calls.outermost_ns;
        }
    }
    return figures;
}

class Comparer {
public:
    Comparer(Comparison& comparison, const Collector& collector, const Runs& runs,
             const FunctionMatches& matches)
        : comparison_{comparison}, collector_{collector}, runs_{runs}, matches_{matches}
    {}

    void add_run(bool is_base)
    {
        const auto includes = [&](const analysis::CallTree::Root& root) {
            return root.has(comparison_.metric) && runs_.is_base(*root.origin) == is_base;
        };
        const auto run = is_base ? &Change::base : &Change::current;
        Figures& whole = comparison_.whole.*run;
        double& lateness = is_base ? comparison_.base_lateness : comparison_.new_lateness;
        add_whole(whole, lateness, includes);
        for (const analysis::GroupTotals& sums :
             analysis::totals_by(collector_.tree(), comparison_.grouping, includes)) {
            Row& row = row_of(*sums.function, sums.line);
            row.*run = figures_of(sums, comparison_.metric);
            row.line = sums.line;
            whole.calls += sums.calls.calls;
            whole.variance += (row.*run).variance;
        }
        for (const auto& [place, squares] : collector_.squares()) {
            const auto& [origin, function, line] = place;
            if (includes({origin, nullptr, true})) {
                const auto& sums = lateness > 0 ? squares.of_bursts : squares.of_samples;
                const double sum = sums.at(static_cast<std::size_t>(comparison_.metric));
                whole.variance += sum;
                if (function) {
                    (row_of(*function, line).*run).variance += sum;
                }
            }
        }
    }

private:
    void add_whole(Figures& whole, double& lateness, const analysis::RootFilter& includes) const
    {
        const analysis::CallTree& tree = collector_.tree();
        std::vector<bool> is_included;
        double late_ns = 0;
        for (const analysis::CallTree::Root& root : tree.roots()) {
            is_included.push_back(includes(root));
            late_ns += is_included.back() && root.is_sampled ? collector_.late_ns(*root.origin) : 0;
        }
        analysis::Weights weights;
        for (const analysis::CallTree::Node& node : tree.nodes()) {
            if (is_included[node.root]) {
                weights.add(node.own);
            }
        }
        const bool is_memory = comparison_.metric == Metric::Memory;
        whole.samples = weights.samples;
        whole.total_ns = whole.self_ns = weights.in(is_memory ? Metric::Time : comparison_.metric);
        whole.allocated_bytes = whole.self_allocated_bytes = weights.allocated_bytes;
        constexpr double notable_share = 0.1;
        const double share = late_ns / static_cast<double>(std::max(weights.time_ns, {1}));
        lateness = is_memory || share < notable_share ? 0 : share;
    }

    Row& row_of(const analysis::Function& function, std::int64_t line)
    {
        const bool is_file = comparison_.grouping == Grouping::File;
        // A call's line is that of its definition, which edits move.
        const bool has_line = comparison_.grouping == Grouping::Line &&
                              function.kind != analysis::FunctionKind::Traced;
        const std::string_view file = matches_.file_of(function);
        const auto [place, is_new] =
            places_.try_emplace({function.kind, is_file ? std::string_view{} : function.name, file,
                                 has_line ? line : 0},
                                comparison_.rows.size());
        if (is_new) {
            comparison_.rows.push_back({{}, matches_.representatives()[function.index], file});
        }
        return comparison_.rows[place->second];
    }

    Comparison& comparison_;
    const Collector& collector_;
    const Runs& runs_;
    const FunctionMatches& matches_;
    absl::flat_hash_map<
        std::tuple<analysis::FunctionKind, std::string_view, std::string_view, std::int64_t>,
        std::size_t>
        places_;
};

} // namespace

Comparison compare(Comparison comparison, const Collector& collector, const Runs& runs,
                   const FunctionMatches& matches)
{
    Comparer comparer{comparison, collector, runs, matches};
    comparer.add_run(true);
    comparer.add_run(false);
    const Metric metric = comparison.metric;
    std::erase_if(comparison.rows, [&](const Row& row) {
        return row.base.total(metric) == 0 && row.current.total(metric) == 0 &&
               row.base.calls == 0 && row.current.calls == 0;
    });
    weigh_changes(comparison);
    std::ranges::sort(comparison.rows, {}, [](const Row& row) {
        // Scaling leaves fractions, which must not decide between equals.
        return std::tuple{-std::round(std::abs(row.self)),
                          -row.self,
                          -std::abs(row.total),
                          std::string_view{row.function->name},
                          row.file,
                          row.line,
                          row.function->kind};
    });
    return comparison;
}

} // namespace babelcall::plugin::diff
