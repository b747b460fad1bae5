#pragma once

#include "diff/comparison.hpp"

// Whether a change exceeds what chance explains. The manual page states the method.
namespace babelcall::plugin::diff {

/// Of the sum of some calls' own times, going by their spread.
double variance_of_calls(const analysis::GroupTotals& sums);

/// From the figures of both runs, sets the scale, each change and whether it is significant.
void weigh_changes(Comparison& comparison);

} // namespace babelcall::plugin::diff
