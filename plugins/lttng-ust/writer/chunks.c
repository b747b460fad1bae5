#include "writer/chunks.h"

#include "writer/connection.h"
#include "writer/system.h"

/// Naps are counted, and not timed, since the program and the recorder may be stopped together.
enum { MOST_NAPS_IN_VAIN = 1000 };

/// It takes the lowest, whose pages are the likeliest to be in memory.
static struct Chunk* take_free_chunk(void)
{
    for (uint32_t first = 0; first < chunk_count; first += 64) {
        uint64_t* bits = &shared_memory->taken[first / 64];
        for (uint64_t taken = __atomic_load_n(bits, __ATOMIC_RELAXED); taken != UINT64_MAX;) {
            const uint32_t bit = (uint32_t)__builtin_ctzll(~taken);
            if (first + bit >= chunk_count) {
                return NULL;
            }
            taken = __atomic_fetch_or(bits, UINT64_C(1) << bit, __ATOMIC_ACQUIRE);
            if ((taken >> bit & 1) == 0) {
                struct Chunk* chunk = (struct Chunk*)(shared_memory + 1) + first + bit;
                // ThreadSanitizer cannot see the recorder, so this shows it the previous owner.
                (void)__atomic_load_n(&chunk->state, __ATOMIC_ACQUIRE);
                return chunk;
            }
        }
    }
    return NULL;
}

struct Chunk* take_chunk(void)
{
    uint32_t progress = 0;
    for (int naps = 0; !__atomic_load_n(&shared_memory->is_closed, __ATOMIC_RELAXED); ++naps) {
        struct Chunk* chunk = take_free_chunk();
        if (chunk != NULL || __atomic_load_n(&shared_memory->is_stalled, __ATOMIC_RELAXED)) {
            return chunk;
        }
        const uint32_t earlier = progress;
        progress = __atomic_load_n(&shared_memory->progress, __ATOMIC_RELAXED);
        if (progress != earlier) {
            naps = 0;
        } else if (naps >= MOST_NAPS_IN_VAIN) {
            __atomic_store_n(&shared_memory->is_stalled, 1, __ATOMIC_RELAXED);
        }
        nap();
    }
    return NULL;
}
