#pragma once

#include <vector>

#include "diff/comparison.hpp"

namespace babelcall::plugin::diff {

/// For each node of the tree, the new run's name for its function; null for a top node.
///
/// A function is taken to be renamed where it has left a caller and another has come there, and
/// neither has just moved. That also covers a frame that Austin mislabels, and lambdas that the
/// compiler has renumbered. `comparison` must be by function.
std::vector<const analysis::Function*> follow_renames(const analysis::CallTree& tree,
                                                      const Comparison& comparison,
                                                      const Runs& runs,
                                                      const FunctionMatches& matches);

} // namespace babelcall::plugin::diff
