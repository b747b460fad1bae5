// Makes the shared memory, and gives it to the recorder.
#pragma once

#include "wire/shared_memory.h"

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/// Null unless a recorder has it.
extern struct SharedMemory* shared_memory;
extern uint32_t chunk_count;

/// Returns the recorder's RecorderFlags if it took the memory, or else -1. It waits for nothing,
/// and leaves no descriptor open.
int connect_to_recorder(char** arguments, char** environment, bool has_marks);

#pragma GCC visibility pop
