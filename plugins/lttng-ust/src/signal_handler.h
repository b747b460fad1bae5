#pragma once

#include <stdbool.h>

/// Whether a signal handler is among the callers. Async-signal-safe, and takes microseconds.
bool in_signal_handler(void);
