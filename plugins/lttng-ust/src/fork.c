// Unless LTTng-UST is told of a fork, the child never hears of later recordings, and hangs in
// exit() if another thread was inside a tracepoint. liblttng-ust-fork tells it at once. That runs
// the dynamic loader and starts threads in a child that may only want to exec, and can kill it.
//
// Here the fork itself only releases locks. The child registers at its first traced call.
#include "fork.h"

#include "descriptors.h"
#include "identity.h"
#include "loader.h"
#include "rcu_readers.h"
#include "signal_handler.h"
#include "switches.h"
#include "threads.h"

#include <errno.h>
#include <lttng/ust-fork.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Atomic enum Registration child_registration;

static bool children_may_register;

/// How things stood when this process was forked. All zero if it was not.
static struct {
    pid_t pid;
    uid_t user;
    struct stat root;
    bool loader_was_consistent;
} at_fork;

static atomic_bool runs_parents_lttng;
static atomic_bool registration_is_overdue;
static _Thread_local bool this_thread_registers;
static _Thread_local sigset_t signals_before_fork;

/// The wait has a limit, since the caller may hold a lock that the registration needs.
static void await_registration(void)
{
    for (int naps = 0; child_registration == REGISTRATION_UNDER_WAY; ++naps) {
        if (naps == 2 * NAPS_PER_SECOND) {
            registration_is_overdue = true;
        }
        if (this_thread_registers || registration_is_overdue) {
            return;
        }
        nap();
    }
}

static void before_fork(void)
{
    const int saved_errno = errno;
    await_registration();
    sigfillset(&signals_before_fork);
    lttng_ust_before_fork(&signals_before_fork);
    errno = saved_errno;
}

/// LTTng-UST takes no lock for a fork of its own, and saves no mask. A real one lacks SIGKILL.
static bool fork_is_lttngs(void)
{
    return sigismember(&signals_before_fork, SIGKILL) == 1;
}

static void after_fork_in_parent(void)
{
    const int saved_errno = errno;
    lttng_ust_after_fork_parent(&signals_before_fork);
    errno = saved_errno;
}

/// Async-signal-safe: it makes plain system calls, and touches only mutexes that it holds.
static void after_fork_in_child(void)
{
    if (fork_is_lttngs()) {
        return;
    }
    const int saved_errno = errno;
    forget_parents_readers();
    at_fork.pid = getpid();
    at_fork.user = geteuid();
    stat("/", &at_fork.root);
    at_fork.loader_was_consistent = loader_is_consistent();
    runs_parents_lttng = true;
    registration_is_overdue = false;
    // Half of a registration cannot be finished here.
    if (children_may_register && child_registration != REGISTRATION_UNDER_WAY) {
        child_registration = REGISTRATION_DUE;
        force_switches_on();
    } else {
        child_registration = REGISTRATION_SETTLED;
    }
    // The parent's step releases the locks and does nothing else.
    lttng_ust_after_fork_parent(&signals_before_fork);
    errno = saved_errno;
}

/// Drops the parent's recordings, starts LTTng-UST's threads, and waits for the session daemon.
static void restart_lttng(void)
{
    sigset_t signals;
    lttng_ust_before_fork(&signals);
    if (!keep_live_readers()) {
        lttng_ust_after_fork_parent(&signals);
        return;
    }
    lttng_ust_after_fork_child(&signals);
    restore_live_readers();
    runs_parents_lttng = false;
    // One that is still at work would abort if the child now closed its descriptors to exec.
    await_idle_lttng_threads();
}

/// After setuid() or chroot(), the parent's session daemon may be out of reach.
static bool has_confined_itself(void)
{
    struct stat root;
    return geteuid() != at_fork.user || stat("/", &root) != 0 ||
           root.st_dev != at_fork.root.st_dev || root.st_ino != at_fork.root.st_ino;
}

static void register_if_harmless(void)
{
    if (!reclaim_lttng_descriptors()) {
        // LTTng-UST would close the program's files, or write to them.
        force_switches_off();
        return;
    }
    const bool would_lose_recording =
        (events_are_wanted() || batches_are_wanted()) && has_confined_itself();
    if (would_lose_recording || !at_fork.loader_was_consistent || !loader_is_unlocked()) {
        restore_switches();
        return;
    }
    // Other threads must go on entering the library, where they wait, or their calls are lost.
    hold_switches_on();
    restart_lttng();
    release_switches();
}

bool may_start_threads(void)
{
    return !runs_parents_lttng;
}

void register_child(void)
{
    const int saved_errno = errno;
    // A child of vfork() shares this memory, and runs no handler.
    if (getpid() == at_fork.pid && !in_signal_handler()) {
        sigset_t all;
        sigset_t signals;
        int cancellation = 0;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &signals);
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);

        enum Registration expected = REGISTRATION_DUE;
        if (atomic_compare_exchange_strong(&child_registration, &expected,
                                           REGISTRATION_UNDER_WAY)) {
            this_thread_registers = true;
            register_if_harmless();
            this_thread_registers = false;
            child_registration = REGISTRATION_SETTLED;
        }

        pthread_setcancelstate(cancellation, NULL);
        pthread_sigmask(SIG_SETMASK, &signals, NULL);
    }
    await_registration();
    errno = saved_errno;
}

/// LTTng-UST's destructor runs after this one. It cancels its threads, whose memory an unregistered
/// child may have reused or freed, and aborts if one of its descriptors is closed.
__attribute__((destructor)) static void prepare_child_for_exit(void)
{
    if (getpid() != at_fork.pid) {
        return;
    }
    if (!reclaim_lttng_descriptors() && !in_signal_handler()) {
        // It is about to close descriptors that are now the program's.
        fflush(NULL);
    }
    if (child_registration != REGISTRATION_SETTLED) {
        register_child();
    }
}

static bool should_notify_lttng(void)
{
#if defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 36
    // These versions hold a lock while handlers run, and LTTng-UST's own threads fork too.
    return false;
#else
    // Telling LTTng-UST twice would take its locks twice.
    return !library_is_loaded("liblttng-ust-fork.so.1");
#endif
}

__attribute__((constructor)) static void install_fork_handlers(void)
{
    const int saved_errno = errno;
    const char* setting = getenv("BABELCALL_REGISTER_CHILDREN");
    children_may_register = setting == NULL || strcmp(setting, "0") != 0;
    pthread_atfork(NULL, NULL, begin_process_generation);
    if (should_notify_lttng()) {
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
        // Other providers' events do not pass through this library, so none can be waited for.
        if (setting != NULL && strcmp(setting, "fork") == 0) {
            pthread_atfork(NULL, NULL, register_child);
        }
    }
    errno = saved_errno;
}
