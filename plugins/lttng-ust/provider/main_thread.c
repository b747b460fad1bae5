// A process ends with its last thread. LTTng-UST's threads never end, so a program whose main()
// calls pthread_exit() would hang, and ignore every signal. This ends it as the C library would.
#include "process/thread_census.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_key_t main_thread_end;
static sigset_t signals_of_main;

static void* exit_after_last_thread(void* unused)
{
    // A listing can miss a thread that starts as another ends, so two must agree.
    for (int empty_listings = 0; empty_listings < 2; usleep(empty_listings > 0 ? 1000 : 20000)) {
        const struct ThreadCensus census = take_thread_census();
        empty_listings = census.is_known && census.of_program == 0 ? empty_listings + 1 : 0;
    }
    pthread_sigmask(SIG_SETMASK, &signals_of_main, NULL);
    exit(EXIT_SUCCESS);
    return unused;
}

static void on_main_thread_end(void* unused)
{
    (void)unused;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &signals_of_main);
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, exit_after_last_thread, NULL) == 0) {
        pthread_detach(watcher);
    }
    pthread_sigmask(SIG_SETMASK, &signals_of_main, NULL);
}

static void adopt_main_thread(void)
{
    pthread_setspecific(main_thread_end, &main_thread_end);
}

__attribute__((constructor)) static void watch_main_thread(void)
{
    const int saved_errno = errno;
    // If another thread has loaded this library, it stands in: the watcher waits for main() too.
    if (pthread_key_create(&main_thread_end, on_main_thread_end) == 0) {
        adopt_main_thread();
        pthread_atfork(NULL, NULL, adopt_main_thread);
    }
    errno = saved_errno;
}
