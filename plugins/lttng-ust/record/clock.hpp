#pragma once

#include "drain/round.hpp"

namespace babelcall::record {

/// Whether the kernel itself keeps time by the processor's counter, which shows that the counter is
/// steady and the same on all processors.
bool cycles_are_reliable();

std::int64_t read_monotonic_clock();
/// The real-time clock less the monotonic one.
std::int64_t read_clock_offset();
Moment read_moment(bool with_cycles);

} // namespace babelcall::record
