#include "diff/gate.hpp"

#include <cmath>

#include <absl/strings/numbers.h>

#include "base/error.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin::diff {
namespace {

/// A function matters if its growth alone is this share of the base run.
constexpr double share_that_matters = 0.02;
/// A function with less than this share of its weight in the other run has appeared or vanished.
constexpr double remnant = 0.1;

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

Gate::Verdict Gate::judge(const Comparison& comparison) const
{
    const auto base_of = [&](const Change& change) {
        return comparison.base_scale * static_cast<double>(change.base.self(comparison.metric));
    };
    const auto has_grown = [&](const Change& change) {
        return change.is_significant && 100 * change.self > percent_ * base_of(change);
    };
    Verdict verdict{percent_, has_grown(comparison.whole)};
    const auto new_of = [&](const Change& change) {
        return static_cast<double>(change.current.self(comparison.metric));
    };
    const auto adjusted_base_of = [&](const Change& change) {
        return new_of(change) - change.adjusted;
    };
    // A function that was renamed, or that the profiler mislabelled, vanishes as another appears.
    double vanished = 0;
    for (const Row& row : comparison.rows) {
        vanished -= new_of(row) < remnant * adjusted_base_of(row) ? row.adjusted : 0;
    }
    for (const Row& row : comparison.rows) {
        const double inherited = adjusted_base_of(row) < remnant * new_of(row) ? vanished : 0;
        const double growth = row.adjusted - inherited;
        if (has_grown(row) && 100 * growth > percent_ * inherited &&
            growth >= share_that_matters * adjusted_base_of(comparison.whole)) {
            verdict.functions.push_back(row);
        }
    }
    return verdict;
}

} // namespace babelcall::plugin::diff
