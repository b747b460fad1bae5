// Calls add() as many times as its argument says, and prints this thread's CPU nanoseconds a call.
#include "add.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void call(long count)
{
    for (long i = 0; i < count; ++i) {
        add(1000 + (int)(i & 0xfff), 42);
    }
}

int main(int argc, char** argv)
{
    const long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (count <= 0) {
        fprintf(stderr, "Usage: %s CALLS\n", argv[0]);
        return EXIT_FAILURE;
    }
    // The first calls fault the trace buffers in.
    call(count / 4);
    const double start = cpu_ns();
    call(count);
    printf("%f\n", (cpu_ns() - start) / (double)count);
    return EXIT_SUCCESS;
}
