#include "diff/gate.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <string>

#include <absl/strings/numbers.h>

#include "base/error.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin::diff {
namespace {

/// A function matters if its growth alone is this share of the base run.
constexpr double share_that_matters = 0.02;

} // namespace

Gate::Gate(std::string_view limit)
{
    // Without its sign, 0.1 could be a tenth or a thousandth.
    const std::string number{limit.substr(0, limit.size() - 1)};
    if (!limit.ends_with('%') || !absl::SimpleAtod(number, &percent_) || !std::isfinite(percent_) ||
        percent_ < 0) {
        throw base::Error{
            "`fail-above` must be a percentage, as in fail-above=\"10%\" or \"2.5%\", "
            "not `{}`",
            text::excerpt(limit)};
    }
}

bool Gate::is_explained_by_waiting(const Comparison& comparison, const Verdict& verdict) const
{
    if (!comparison.processor_times) {
        return false;
    }
    const auto& [base, current] = *comparison.processor_times;
    // One thread's wait holds up every thread that waits for it.
    const double delay_ns = (current.wait_ns - comparison.base_scale * base.wait_ns) *
                            static_cast<double>(std::max<std::size_t>(comparison.new_threads, 1));
    return 100 * current.cpu_ns <= (100 + percent_) * comparison.base_scale * base.cpu_ns &&
           std::ranges::all_of(verdict.causes, [&](const Row& row) {
               const double base_ns = static_cast<double>(row.current.self_ns) - row.self;
               return row.self - percent_ / 100 * base_ns <= delay_ns;
           });
}

Gate::Verdict Gate::judge(const Comparison& comparison) const
{
    const auto weight_of = [&](const Figures& figures) {
        return static_cast<double>(figures.self(comparison.metric));
    };
    const double least_growth = share_that_matters * comparison.base_work *
                                (weight_of(comparison.whole.current) - comparison.whole.adjusted);
    std::vector<Row> grown{Row{comparison.whole}};
    std::ranges::copy_if(comparison.rows, std::back_inserter(grown),
                         [&](const Row& row) { return row.self >= least_growth; });
    std::erase_if(grown, [&](const Row& row) {
        return 100 * row.self <= percent_ * comparison.base_scale * weight_of(row.base);
    });
    Verdict verdict{percent_};
    std::ranges::copy_if(grown, std::back_inserter(verdict.causes), [&](const Row& row) {
        return row.is_significant && (!row.function || row.adjusted >= least_growth);
    });
    if (verdict.causes.empty()) {
        verdict.outcome = grown.empty() ? Outcome::Passed : Outcome::Inconclusive;
        verdict.causes = std::move(grown);
        return verdict;
    }
    verdict.lacked_processors = is_explained_by_waiting(comparison, verdict);
    verdict.outcome = verdict.lacked_processors ? Outcome::Inconclusive : Outcome::Failed;

    Activity likeliest = Activity::Waits;
    for (const Row& row : verdict.causes) {
        likeliest = row.function ? std::min(likeliest, row.activity) : likeliest;
    }
    const auto follows = [&](const Row& row) { return row.activity > likeliest; };
    std::ranges::copy_if(verdict.causes, std::back_inserter(verdict.followers), follows);
    std::erase_if(verdict.causes, follows);
    return verdict;
}

} // namespace babelcall::plugin::diff
