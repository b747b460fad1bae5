// The least that timing a call can cost: two reads of the monotonic clock.
#include "add.h"

#include <stdint.h>
#include <time.h>

static volatile uint64_t latest;

static void read_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    latest = (uint64_t)now.tv_nsec;
}

int add(int a, int b)
{
    read_clock();
    const int sum = a + b;
    read_clock();
    return sum;
}
