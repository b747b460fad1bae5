#include "clock.h"

#include "threads.h"

#include <lttng/ust-clock.h>
#include <stdatomic.h>
#include <string.h>

bool cycle_counter_is_reliable(void)
{
    static _Atomic enum { UNKNOWN, RELIABLE, UNRELIABLE } answer;
    if (answer == UNKNOWN) {
        char source[8];
        read_proc_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                       sizeof(source));
        answer = strcmp(source, "tsc\n") == 0 ? RELIABLE : UNRELIABLE;
    }
    return answer == RELIABLE;
}

uint64_t read_lttng_clock(void)
{
    lttng_ust_clock_read64_function read_clock = NULL;
    lttng_ust_trace_clock_get_read64_cb(&read_clock);
    return read_clock();
}

struct Moment read_moment(bool counts_cycles)
{
    enum { TRIES = 8, CLOSE_ENOUGH = 300 };
    struct Moment best = {0};
    uint64_t least_doubt = UINT64_MAX;
    // An interrupt or a cold cache can come between the two scales.
    for (int i = 0; i < TRIES && least_doubt > CLOSE_ENOUGH; ++i) {
        const uint64_t before = read_ticks(counts_cycles);
        const uint64_t clock = read_lttng_clock();
        const uint64_t doubt = read_ticks(counts_cycles) - before;
        if (doubt <= least_doubt) {
            least_doubt = doubt;
            best = (struct Moment){counts_cycles ? before + doubt / 2 : clock, clock};
        }
    }
    return best;
}
