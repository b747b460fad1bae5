#include "diff/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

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
        set_spread_of_calls(figures, sums);
        // Recorded durations, as in the report, unless some calls have none.
        if (time == Metric::Time && sums.calls.calls > 0 &&
            sums.calls.self_ns == sums.own.time_ns) {
            figures.total_ns = sums.calls.outermost_ns;
        }
    }
    return figures;
}

bool waits_for_threads(const analysis::Function& function)
{
    constexpr std::array<std::pair<std::string_view, std::string_view>, 6> waits{{
        {"threading.py", "wait"},
        {"threading.py", "join"},
        {"threading.py", "_wait_for_tstate_lock"},
        {"selectors.py", "select"},
        {"thread.py", "_worker"},
        {"connection.py", "_recv"},
    }};
    const std::string_view file = function.file;
    const std::string_view name = function.name;
    return std::ranges::count(waits, std::pair{file.substr(file.find_last_of("/\\") + 1),
                                               name.substr(name.rfind('.') + 1)}) > 0;
}

class Comparer {
public:
    Comparer(Comparison& comparison, const Collector& collector, const Runs& runs,
             const FunctionMatches& matches, std::span<const analysis::Function* const> functions)
        : comparison_{comparison}, collector_{collector}, runs_{runs}, matches_{matches},
          functions_{functions}
    {}

    void add_run(bool is_base)
    {
        const analysis::CallTree& tree = collector_.tree();
        const auto includes = [&](const analysis::CallTree::Root& root) {
            return root.has(comparison_.metric) && runs_.is_base(*root.origin) == is_base;
        };
        const auto run = is_base ? &Change::base : &Change::current;
        Figures& whole = comparison_.whole.*run;
        double& lateness = is_base ? comparison_.base_lateness : comparison_.new_lateness;
        add_whole(whole, lateness, [&](const analysis::CallTree::Root& root) {
            return includes(root) && is_in_whole(root.is_sampled);
        });
        const auto totals = analysis::totals_by(tree, comparison_.grouping, includes, functions_);
        for (const analysis::GroupTotals& sums : totals) {
            Row& row = row_of(*sums.function, sums.line);
            row.*run = figures_of(sums, comparison_.metric);
            row.line = sums.line;
            whole.calls += sums.calls.calls;
            whole.variance += comparison_.is_mixed ? 0 : (row.*run).variance;
        }
        std::vector<bool> is_included;
        std::ranges::transform(tree.roots(), std::back_inserter(is_included), includes);
        for (const auto& [place, squares] : collector_.squares()) {
            const analysis::CallTree::Node& node = tree.nodes()[place.first];
            if (is_included[node.root]) {
                const auto& sums = lateness > 0 ? squares.of_bursts : squares.of_samples;
                const double sum = sums.at(static_cast<std::size_t>(comparison_.metric));
                whole.variance += sum;
                if (const analysis::Function* const function =
                        functions_.empty() ? node.site.function : functions_[node.index]) {
                    (row_of(*function, place.second).*run).variance += sum;
                }
            }
        }
        if (comparison_.metric == Metric::Time && comparison_.grouping == Grouping::Function) {
            find_activities(totals, is_base);
        }
    }

    void add_processor_times()
    {
        std::array<ProcessorTime, 2> sums{};
        for (const auto& [origin, time] : collector_.processor_times()) {
            ProcessorTime& sum = sums.at(runs_.is_base(*origin) ? 0 : 1);
            sum.cpu_ns += time.cpu_ns;
            sum.wait_ns += time.wait_ns;
        }
        if (sums[0].cpu_ns > 0 && sums[1].cpu_ns > 0 && comparison_.metric == Metric::Time) {
            comparison_.processor_times = sums;
        }
    }

private:
    bool is_in_whole(bool is_sampled) const { return is_sampled || !comparison_.is_mixed; }

    void find_activities(const std::vector<analysis::GroupTotals>& totals, bool is_base)
    {
        absl::flat_hash_map<const analysis::Function*, std::uint64_t> stays_ns;
        std::uint64_t longest_ns = 0;
        std::size_t threads = 0;
        for (const ThreadVote& vote : collector_.votes()) {
            const model::Origin* const origin =
                vote.thread ? vote.thread->process->origin : nullptr;
            if (origin && origin->mode != model::Mode::Cpu && runs_.is_base(*origin) == is_base &&
                is_in_whole(vote.thread->is_sampled)) {
                ++threads;
                longest_ns = std::max(longest_ns, vote.total_ns);
                stays_ns[vote.leader] += vote.is_clear() ? vote.total_ns : 0;
            }
        }
        comparison_.new_threads = is_base ? 0 : threads;
        if (threads < 2) {
            return;
        }
        double passive_ns = 0;
        for (const analysis::GroupTotals& sums : totals) {
            const std::uint64_t half_ns = sums.own.time_ns / 2;
            const Activity activity =
                sums.own.idle_ns > half_ns || waits_for_threads(*sums.function) ? Activity::Waits
                : stays_ns[sums.function] > half_ns                             ? Activity::Stays
                                                                                : Activity::Works;
            row_of(*sums.function, 0).activity = activity;
            if (activity != Activity::Works && is_in_whole(sums.own.samples > 0)) {
                passive_ns += static_cast<double>(sums.own.time_ns);
            }
        }
        if (const auto whole_ns = static_cast<double>(comparison_.whole.base.self_ns);
            is_base && whole_ns > 0) {
            comparison_.base_work =
                std::max(whole_ns - passive_ns, static_cast<double>(longest_ns)) / whole_ns;
        }
    }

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
        lateness =
            is_memory || comparison_.metric == Metric::Await || share < notable_share ? 0 : share;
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
    std::span<const analysis::Function* const> functions_;
    absl::flat_hash_map<
        std::tuple<analysis::FunctionKind, std::string_view, std::string_view, std::int64_t>,
        std::size_t>
        places_;
};

} // namespace

Comparison compare(Comparison comparison, const Collector& collector, const Runs& runs,
                   const FunctionMatches& matches,
                   std::span<const analysis::Function* const> functions)
{
    comparison.is_mixed = collector.tree().is_mixed(comparison.metric);
    Comparer comparer{comparison, collector, runs, matches, functions};
    comparer.add_processor_times();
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
