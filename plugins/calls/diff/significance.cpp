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

/// What Student's t must exceed to be as rare as three standard errors. It is Wallace's formula
/// (1959), within 2% from three degrees of freedom up, and stricter below.
double critical_t(double degrees)
{
    const double z = standard_errors * (8 * degrees + 3) / (8 * degrees + 1);
    return std::sqrt(degrees * std::expm1(squared(z) / degrees));
}

/// The spread of a few calls is itself uncertain, and that of times grows with their mean. So
/// this is Student's test on the ratio, with `times` the calls that there are.
bool exceeds_spread_of_calls(const Change& change, double scale, double times)
{
    if (change.base.calls == 0 || change.current.calls == 0 || change.base.self_ns == 0 ||
        change.current.self_ns == 0 || change.base.calls + change.current.calls == 2) {
        return true;
    }
    double deviations = 0;
    double inverse_calls = 0;
    double degrees = -2;
    for (const Figures* const run : {&change.base, &change.current}) {
        const auto calls = static_cast<double>(run->calls);
        deviations += run->deviations / squared(static_cast<double>(run->self_ns) / calls);
        inverse_calls += 1 / calls;
        degrees += calls;
    }
    const double ratio = static_cast<double>(change.current.self_ns) /
                         (scale * static_cast<double>(change.base.self_ns));
    return std::abs(std::log(ratio)) > critical_t((degrees + 2) * times - 2) *
                                           std::sqrt(deviations / degrees * inverse_calls / times);
}

/// The spread of a total of calls, with Welch and Satterthwaite's degrees of freedom.
class SpreadOfTotal {
public:
    void add(const Figures& figures)
    {
        if (const auto calls = static_cast<double>(figures.calls); calls > 1) {
            const double variance = figures.deviations * calls / (calls - 1);
            variance_ += variance;
            uncertainty_ += squared(variance) / (calls - 1);
        }
    }

    double margin(double times) const
    {
        return variance_ > 0 ? critical_t(times * squared(variance_) / uncertainty_) *
                                   std::sqrt(variance_ / times)
                             : 0;
    }

private:
    double variance_ = 0;
    double uncertainty_ = 0;
};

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

    /// `exceeds_spread(times)` is the test for calls, given that many times the data.
    template <typename Test>
    void weigh(Change& change, Test exceeds_spread) const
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

        constexpr unsigned most_data = 1024;
        for (unsigned times = 1; times <= most_data && change.self * change.adjusted > 0;
             times *= 2) {
            const double gain = std::sqrt(times);
            if (gain * std::abs(change.self) > margin(change, shown_, compares_shares_) &&
                gain * std::abs(change.adjusted) > margin(change, busy_, may_compare_shares_) &&
                exceeds_spread(times)) {
                change.data_needed = times;
                break;
            }
        }
        change.is_significant = change.data_needed == 1;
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

void set_spread_of_calls(Figures& figures, const analysis::GroupTotals& sums)
{
    const auto self_ns = static_cast<double>(sums.calls.self_ns);
    const auto calls = static_cast<double>(std::max(sums.calls.calls, {1}));
    // The time of calls without a duration shows no spread, so it is taken to vary by a quarter.
    const double unrecorded_ns = static_cast<double>(sums.own.time_ns) - self_ns;
    figures.deviations = std::max(sums.calls.self_ns_squared - squared(self_ns) / calls, 0.0);
    figures.variance = figures.deviations + squared(unrecorded_ns / 4);
}

void weigh_changes(Comparison& comparison)
{
    Change& whole = comparison.whole;
    SpreadOfTotal spread;
    for (Row& row : comparison.rows) {
        const double unseen = variance_of_unseen_call(row);
        for (const auto run : {&Change::base, &Change::current}) {
            (row.*run).variance += unseen;
            if (!comparison.is_mixed) {
                (whole.*run).variance += unseen;
                spread.add(row.*run);
            }
        }
    }
    const Scales scales{comparison};
    comparison.base_scale = scales.shown();
    scales.weigh(whole, [&](double times) { return std::abs(whole.self) > spread.margin(times); });
    for (Row& row : comparison.rows) {
        scales.weigh(
            row, [&](double times) { return exceeds_spread_of_calls(row, scales.shown(), times); });
    }
}

} // namespace babelcall::plugin::diff
