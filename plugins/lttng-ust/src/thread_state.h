// What every record needs of its thread, together, since finding a thread's variable costs a call.
#pragma once

#include "fork.h"
#include "spool.h"
#include "thread_storage.h"

struct ThreadState {
    struct Cursor* volatile cursor;
    bool is_muted;
};

extern _Thread_local struct ThreadState thread_state __attribute__((visibility("hidden")));

/// The calling thread's state, or null if it may not record now.
static inline struct ThreadState* recording_thread(void)
{
    if (!thread_storage_is_ready()) {
        return NULL;
    }
    struct ThreadState* thread = &thread_state;
    // Otherwise the compiler finds it again for each use.
    __asm__("" : "+r"(thread));
    if (thread->is_muted) {
        return NULL;
    }
    // A child that writes to the spool needs nothing of LTTng.
    if (__builtin_expect(child_registration != REGISTRATION_SETTLED, 0) && spool == NULL) {
        register_child();
    }
    return thread;
}
