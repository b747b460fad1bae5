// LTTng-UST lists each thread that has fired a tracepoint, and waits for them before it frees
// anything. When told of a fork it strikes off all but the caller, which is right only at the fork.
//
// Call these between lttng_ust_before_fork() and the step after it, unless they say otherwise.
#pragma once

#include <stdbool.h>

/// Strikes off the threads that the fork left behind. Async-signal-safe.
void forget_parents_readers(void);

/// Makes lttng_ust_after_fork_child() spare the thread that forked. Fails if a third thread is
/// listed, which it could not spare.
bool keep_live_readers(void);

/// Follows lttng_ust_after_fork_child().
void restore_live_readers(void);
