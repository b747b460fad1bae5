// Does what each of its arguments says, in turn.
#define _GNU_SOURCE
#include <lttng/tracef.h>
#include <lttng/tracelog.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void leaf(void) {}

static void repeat(int count)
{
    for (int i = 0; i < count; ++i) {
        leaf();
    }
}

static void wait_for_a_line(void)
{
    puts("waiting");
    fflush(stdout);
    getchar();
}

static void replace(char* program, char** arguments)
{
    arguments[0] = program;
    execv(program, arguments);
}

static void speak(void)
{
    lttng_ust_tracef("said %d", 42);
    lttng_ust_tracelog(LTTNG_UST_TRACEPOINT_LOGLEVEL_WARNING, "logged %s", "\x1b[31m\xff");
}

static void take_lock(void)
{
    pthread_mutex_lock(&mutex);
}

__attribute__((no_instrument_function)) static void* worker(void* unused)
{
    pthread_setname_np(pthread_self(), "stuck-worker");
    take_lock();
    return unused;
}

/// Leaves a thread waiting for ever for the lock.
static void deadlock(void)
{
    take_lock();
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    // glibc's mark of a mutex that has a waiter.
    while (__atomic_load_n(&mutex.__data.__lock, __ATOMIC_RELAXED) != 2) {
        usleep(1000);
    }
}

int main(int argc, char** argv)
{
    for (int i = 1; i < argc; ++i) {
        if (strcmp(argv[i], "wait") == 0) {
            wait_for_a_line();
        } else if (strcmp(argv[i], "exec") == 0) {
            replace(argv[i + 1], argv + i + 1);
        } else if (strcmp(argv[i], "speak") == 0) {
            speak();
        } else if (strcmp(argv[i], "deadlock") == 0) {
            deadlock();
        } else {
            repeat(atoi(argv[i]));
        }
    }
}
