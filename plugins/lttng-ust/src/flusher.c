#include "flusher.h"

#include "cursor.h"
#include "fork.h"
#include "signal_handler.h"
#include "switches.h"

#include <babelcall/detail/abi.h>

#include <pthread.h>
#include <sys/prctl.h>
#include <time.h>

enum State { ABSENT, STARTING, RUNNING, UNAVAILABLE };

static _Atomic enum State state;
/// Held while flushing, since a process that ends within an event blocks LTTng's buffer.
static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER;
static bool has_stopped;

static void flush_all(bool is_last)
{
    static struct Batch copy;
    pthread_mutex_lock(&flushing);
    if (!has_stopped) {
        for (struct Cursor* each = all_cursors; each != NULL; each = each->next_of_process) {
            flush_cursor(each, &copy);
        }
        show_batches_to_older_programs();
    }
    has_stopped |= is_last;
    pthread_mutex_unlock(&flushing);
}

static void* keep_flushing(void* unused)
{
    prctl(PR_SET_NAME, "babelcall-flush");
    babelcall_mute_thread(true);
    for (;;) {
        nanosleep(&(struct timespec){.tv_nsec = FLUSH_PERIOD_NS}, NULL);
        flush_all(false);
    }
    return unused;
}

bool start_flusher(void)
{
    enum State expected = ABSENT;
    if (state == ABSENT && may_start_threads() && !in_signal_handler() &&
        atomic_compare_exchange_strong(&state, &expected, STARTING)) {
        pthread_t thread;
        const bool started = pthread_create(&thread, NULL, keep_flushing, NULL) == 0;
        if (started) {
            pthread_detach(thread);
        }
        state = started ? RUNNING : UNAVAILABLE;
    }
    return state == RUNNING;
}

void stop_flusher(void)
{
    if (all_cursors != NULL) {
        struct Shield shield;
        raise_shield(&shield);
        const bool was_muted = babelcall_mute_thread(true);
        state = UNAVAILABLE;
        flush_all(true);
        babelcall_mute_thread(was_muted);
        lower_shield(&shield);
    }
}

static void forget_parents_flusher(void)
{
    state = ABSENT;
    flushing = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void prepare_flusher(void)
{
    pthread_atfork(NULL, NULL, forget_parents_flusher);
}
