#pragma once

#include <absl/time/time.h>

namespace babelcall::text {

/// The zone that the C library takes for local, and with it the programs that wrote our inputs.
absl::TimeZone local_time_zone();

} // namespace babelcall::text
