// The thread that sends batches that are slow to fill, so that a hung call shows.
#pragma once

#include <stdbool.h>

void prepare_flusher(void);

/// Starts it if that is safe here, and returns whether it runs. Call this with signals blocked.
bool start_flusher(void);

/// Sends all that has been written, for the last time.
void stop_flusher(void);
