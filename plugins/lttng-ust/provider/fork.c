// A fork copies LTTng-UST's locks and its list of readers as they stand. If another thread was
// inside a tracepoint, the child would wait for that thread for ever, in exit().
//
// These handlers prevent that, and are async-signal-safe. They start no thread and do not register
// the child with LTTng, which is the job of liblttng-ust-fork.
#include "process/libraries.h"

#include <errno.h>
#include <lttng/urcu/urcu-ust.h>
#include <lttng/ust-fork.h>
#include <pthread.h>
#include <signal.h>

static _Thread_local sigset_t signals_before_fork;

static void before_fork(void)
{
    const int saved_errno = errno;
    sigfillset(&signals_before_fork);
    lttng_ust_before_fork(&signals_before_fork);
    errno = saved_errno;
}

static void release_locks(void)
{
    const int saved_errno = errno;
    lttng_ust_after_fork_parent(&signals_before_fork);
    errno = saved_errno;
}

static void after_fork_in_child(void)
{
    // LTTng-UST takes no lock for a fork of its own, and saves no mask. A real one lacks SIGKILL.
    if (sigismember(&signals_before_fork, SIGKILL) == 1) {
        return;
    }
    // The first strikes off the other threads and releases two locks. The second takes them again.
    lttng_ust_urcu_after_fork_child();
    lttng_ust_urcu_before_fork();
    release_locks();
}

__attribute__((constructor)) static void install_fork_handlers(void)
{
    // Earlier versions hold a lock while handlers run, and LTTng-UST's own threads fork too.
    const bool may_take_locks = __GLIBC_PREREQ(2, 36);
    const int saved_errno = errno;
    if (may_take_locks && !lttng_hears_of_forks()) {
        pthread_atfork(before_fork, release_locks, after_fork_in_child);
    }
    errno = saved_errno;
}
