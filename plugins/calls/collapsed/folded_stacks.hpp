#pragma once

#include "analysis/call_tree.hpp"
#include "analysis/unique_names.hpp"
#include "io/output.hpp"

namespace babelcall::plugin {

/// Writes `P<pid>;T<thread>;<frame>;… <weight>` for each stack. Each thread must have a tree.
void write_folded_stacks(const analysis::CallTree& tree, analysis::Metric metric,
                         analysis::UniqueNames& names, io::Output& output);

} // namespace babelcall::plugin
