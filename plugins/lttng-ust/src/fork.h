// Keeps tracing right in the child of a fork, with no preloaded library.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

enum Registration {
    /// Not a child, or one that has registered or never will.
    REGISTRATION_SETTLED,
    REGISTRATION_DUE,
    REGISTRATION_UNDER_WAY,
};

extern _Atomic enum Registration child_registration __attribute__((visibility("hidden")));

/// Registers this child with LTTng if that is due and can do no harm. Until then the child writes
/// to the recordings that its parent had.
void register_child(void);

/// False in a child that has not registered: LTTng-UST's destructor would take a new thread for one
/// of its own.
bool may_start_threads(void);
