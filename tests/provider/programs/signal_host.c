// Loads a traced library, and has new threads call it from a signal handler that interrupts
// malloc().
//
//     signal_host LIBRARY local|global cold|warm
//
// A warm thread has called the library once before. Fails if a thread hangs.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 20, PATIENCE_SECONDS = 60 };

static void (*traced)(int);
static bool warm;
static atomic_bool allocating;
static atomic_bool handled;

static void on_signal(int number)
{
    traced(number);
    handled = true;
}

static void* allocate(void* unused)
{
    if (warm) {
        traced(0);
    }
    while (!handled) {
        void* volatile block = malloc(5000);
        free(block);
        allocating = true;
    }
    traced(0);
    return unused;
}

int main(int argc, char** argv)
{
    if (argc != 4) {
        return EXIT_FAILURE;
    }
    const int scope = strcmp(argv[2], "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL;
    *(void**)&traced = dlsym(dlopen(argv[1], RTLD_NOW | scope), "traced");
    warm = strcmp(argv[3], "warm") == 0;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    alarm(PATIENCE_SECONDS);

    for (int i = 0; i < THREADS; ++i) {
        allocating = false;
        handled = false;
        pthread_t thread;
        pthread_create(&thread, NULL, allocate, NULL);
        while (!allocating) {
            usleep(100);
        }
        pthread_kill(thread, SIGUSR1);
        pthread_join(thread, NULL);
    }
    return EXIT_SUCCESS;
}
