#pragma once

#include <stdbool.h>

/// The other threads of this process, as /proc shows them.
struct ThreadCensus {
    /// False without /proc.
    bool is_known;
    int of_program;
    /// Those of LTTng-UST that are not asleep.
    int busy_of_lttng;
};

struct ThreadCensus take_thread_census(void);
