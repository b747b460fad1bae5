#pragma once

#include "diff/comparison.hpp"

// Whether a change exceeds what chance explains. The manual page states the method.
namespace babelcall::plugin::diff {

/// Sets the variance and the deviations.
void set_spread_of_calls(Figures& figures, const analysis::GroupTotals& sums);

/// From the figures of both runs, sets the scale, each change and whether it is significant.
void weigh_changes(Comparison& comparison);

} // namespace babelcall::plugin::diff
