#include "diff/significance.hpp"

#include <algorithm>
#include <cmath>

namespace babelcall::plugin::diff {
namespace {

constexpr double standard_errors = 3;

double squared(double value)
{
    return value * value;
}

/// An own weight, and its variance.
struct Estimate {
    double weight;
    double variance;

    Estimate(const Figures& figures, analysis::Metric metric)
        : weight{static_cast<double>(figures.self(metric))}, variance{figures.variance}
    {}

    /// As a share of `whole`, it varies with the rest too, and less with itself.
    void take_as_share_of(const Estimate& whole)
    {
        const double share = whole.weight > 0 ? weight / whole.weight : 0;
        variance = squared(1 - share) * variance +
                   squared(share) * std::max(whole.variance - variance, 0.0);
    }
};

/// A few calls may be alike by chance, so each run is given one more that is half a call off.
double variance_of_unseen_call(const Change& change)
{
    if (change.base.calls == 0 || change.current.calls == 0) {
        return 0;
    }
    const auto mean = [](const Figures& figures) {
        return static_cast<double>(figures.self_ns) / static_cast<double>(figures.calls);
    };
    return squared(std::min(mean(change.base), mean(change.current)) / 2);
}

class Scales {
public:
    explicit Scales(const Comparison& comparison)
        : metric_{comparison.metric}, base_{comparison.whole.base, metric_},
          current_{comparison.whole.current, metric_},
          equalizing_{base_.weight > 0 && current_.weight > 0 ? current_.weight / base_.weight : 1},
          shown_{comparison.is_normalized ? equalizing_ : 1},
          // Time that a sampler spent waiting for a processor, its target may have spent so too.
          busy_{comparison.is_normalized ? equalizing_
                                         : std::clamp(equalizing_, 1 - comparison.base_lateness,
                                                      1 / (1 - comparison.new_lateness))},
          compares_shares_{comparison.is_normalized},
          may_compare_shares_{
              comparison.is_normalized ||
              (busy_ == equalizing_ && comparison.base_lateness + comparison.new_lateness > 0)}
    {}

    double shown() const { return shown_; }

    void weigh(Change& change) const
    {
        const auto difference = [](std::uint64_t base, std::uint64_t current, double scale) {
            const double exact = static_cast<double>(current) - scale * static_cast<double>(base);
            return std::round(exact) + 0.0;
        };
        change.total =
            difference(change.base.total(metric_), change.current.total(metric_), shown_);
        change.self = difference(change.base.self(metric_), change.current.self(metric_), shown_);
        change.adjusted =
            difference(change.base.self(metric_), change.current.self(metric_), busy_);

        change.is_significant =
            change.self * change.adjusted > 0 &&
            std::abs(change.self) > margin(change, shown_, compares_shares_) &&
            std::abs(change.adjusted) > margin(change, busy_, may_compare_shares_);
    }

private:
    double margin(const Change& change, double scale, bool as_shares) const
    {
        Estimate base{change.base, metric_};
        Estimate current{change.current, metric_};
        if (as_shares) {
            base.take_as_share_of(base_);
            current.take_as_share_of(current_);
        }
        return standard_errors * std::sqrt(squared(scale) * base.variance + current.variance);
    }

    analysis::Metric metric_;
    Estimate base_;
    Estimate current_;
    /// Factors for the base run: the one that makes the totals equal, the one that the user asked
    /// for, and the nearest to the first that a busy machine can explain.
    double equalizing_;
    double shown_;
    double busy_;
    bool compares_shares_;
    bool may_compare_shares_;
};

} // namespace

double variance_of_calls(const analysis::GroupTotals& sums)
{
    const auto self_ns = static_cast<double>(sums.calls.self_ns);
    const auto calls = static_cast<double>(std::max(sums.calls.calls, {1}));
    // The time of calls without a duration shows no spread, so it is taken to vary by a quarter.
    const double unrecorded_ns = static_cast<double>(sums.own.time_ns) - self_ns;
    return std::max(sums.calls.self_ns_squared - squared(self_ns) / calls, 0.0) +
           squared(unrecorded_ns / 4);
}

void weigh_changes(Comparison& comparison)
{
    for (Row& row : comparison.rows) {
        const double unseen = variance_of_unseen_call(row);
        for (Change* const change : {static_cast<Change*>(&row), &comparison.whole}) {
            change->base.variance += unseen;
            change->current.variance += unseen;
        }
    }
    const Scales scales{comparison};
    comparison.base_scale = scales.shown();
    scales.weigh(comparison.whole);
    for (Row& row : comparison.rows) {
        scales.weigh(row);
    }
}

} // namespace babelcall::plugin::diff
