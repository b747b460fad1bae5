#pragma once

#include <stdbool.h>

/// Puts /dev/null in place of each descriptor of LTTng-UST's that the program has closed, since
/// LTTng-UST aborts if it cannot close one. Returns false if the program may be using one of those
/// numbers for a file of its own.
bool reclaim_lttng_descriptors(void);
