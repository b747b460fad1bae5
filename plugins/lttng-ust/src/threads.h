// What this process's threads are doing, as /proc tells it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { NAPS_PER_SECOND = 5000 };

/// Sleeps for a moment. Async-signal-safe, and no cancellation point.
void nap(void);

/// Reads the start of a file of /proc as a string, which is empty on failure.
void read_proc_file(const char* path, char* text, size_t size);

/// Whether a thread is running, or wants to. One that cannot be seen is not.
bool thread_is_busy(pid_t thread);

/// Waits, for a second at most, until LTTng-UST's threads sleep.
void await_idle_lttng_threads(void);
