#pragma once

#include "wire/shared_memory.h"

#include <stdbool.h>

/// Takes a free chunk, and waits for one as long as the recorder is at work. Returns null if the
/// recorder has stalled or ended.
struct Chunk* take_chunk(void);

static inline void close_chunk(struct Chunk* chunk)
{
    __atomic_store_n(&chunk->state, CHUNK_CLOSED, __ATOMIC_RELEASE);
}
