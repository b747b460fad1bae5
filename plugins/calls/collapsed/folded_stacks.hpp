#pragma once

#include "analysis/stack_totals.hpp"
#include "io/output.hpp"

namespace babelcall::plugin {

/// Writes `P<pid>;T<thread>;<frame>;… <weight>` for each stack.
void write_folded_stacks(const analysis::StackTotals& totals, io::Output& output);

} // namespace babelcall::plugin
