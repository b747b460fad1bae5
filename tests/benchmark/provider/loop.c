// Calls add() as many times as its first argument says, on each of as many threads as its second
// does, and prints the process's CPU nanoseconds a call.
#include "add.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_THREADS = 16 };

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void* call(void* count)
{
    const long calls = *(const long*)count;
    for (long i = 0; i < calls; ++i) {
        add(1000 + (int)(i & 0xfff), 42);
    }
    return NULL;
}

int main(int argc, char** argv)
{
    long count = argc >= 2 ? strtol(argv[1], NULL, 10) : 0;
    const long threads = argc >= 3 ? strtol(argv[2], NULL, 10) : 1;
    if (count <= 0 || threads <= 0 || threads > MOST_THREADS) {
        fprintf(stderr, "Usage: %s CALLS [THREADS]\n", argv[0]);
        return EXIT_FAILURE;
    }
    // The first calls fault the trace buffers in.
    call(&(long){count / 4});
    const double start = cpu_ns();
    pthread_t others[MOST_THREADS];
    for (long i = 1; i < threads; ++i) {
        pthread_create(&others[i], NULL, call, &count);
    }
    call(&count);
    for (long i = 1; i < threads; ++i) {
        pthread_join(others[i], NULL);
    }
    printf("%f\n", (cpu_ns() - start) / (double)(count * threads));
    return EXIT_SUCCESS;
}
