// Records are timed in ticks, the cheapest count that there is. Each batch ties two of those to
// LTTng's clock, and a reader places its records between them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

/// One instant, on both scales.
struct Moment {
    uint64_t ticks;
    uint64_t clock;
};

/// Whether the kernel itself keeps time by the processor's counter, which shows that it is steady
/// and the same on all processors. Async-signal-safe.
bool cycle_counter_is_reliable(void);

uint64_t read_lttng_clock(void);

static inline uint64_t read_ticks(bool counts_cycles)
{
#ifdef __x86_64__
    if (__builtin_expect(counts_cycles, 1)) {
        return __builtin_ia32_rdtsc();
    }
#endif
    (void)counts_cycles;
    return read_lttng_clock();
}

struct Moment read_moment(bool counts_cycles);
