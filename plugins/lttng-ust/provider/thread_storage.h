// After dlopen(), a thread's first use of a library's thread-local variables calls malloc(). That
// holds for LTTng-UST's too, and deadlocks in a signal handler that has interrupted malloc().
#pragma once

#include <stdbool.h>

extern bool thread_storage_is_lazy __attribute__((visibility("hidden")));

bool allocate_thread_storage(void);

/// Whether this thread may now touch this library's and LTTng-UST's thread-local variables.
static inline bool thread_storage_is_ready(void)
{
    return !thread_storage_is_lazy || allocate_thread_storage();
}
