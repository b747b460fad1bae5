// The three flags that a marked function tests. They are LTTng-UST's, which keeps each on while its
// tracepoint has a probe.
#pragma once

#include "spool.h"

#include <babelcall/detail/abi.h>

#include <stdbool.h>

/// Whether a recording wants either `ouroboros:*` event, whatever the flags say.
bool events_are_wanted(void);

static inline bool batches_are_wanted(void)
{
    return spool != NULL || *babelcall_batch_switch != 0;
}

/// Programs built with the first headers test only the flags of `ouroboros:*`. This makes one of
/// those follow batches_are_wanted() too, until either changes.
void show_batches_to_older_programs(void);

/// These only store to the flags, so they are async-signal-safe, and LTTng-UST may undo them.
void force_switches_on(void);
void force_switches_off(void);
void restore_switches(void);

/// Between these two the flags stay on, whatever LTTng-UST does. Afterwards they are right.
void hold_switches_on(void);
void release_switches(void);
