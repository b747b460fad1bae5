// For --event. A child's LTTng-UST events bear its parent's ids, unless LTTng-UST is told of the
// fork. Preloading liblttng-ust-fork would load LTTng into every program, and can hang a child if
// another thread held a lock. So this tells it only in a program that has it, and has one thread.
#include "hooks/hooks.h"
#include "hooks/next.h"
#include "process/fork_word.h"
#include "process/libraries.h"
#include "process/thread_census.h"
#include "writer/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>

/// Null unless LTTng-UST is being told of this thread's fork.
static _Thread_local void* lttng;
static _Thread_local sigset_t signals;

static void tell_lttng(const char* step)
{
    ((void (*)(sigset_t*))dlsym(lttng, step))(&signals);
}

static void before_fork(void)
{
    static const char soname[] = "liblttng-ust.so.1";
    const int saved_errno = errno;
    lttng = NULL;
    const struct ThreadCensus census =
        is_confined ? (struct ThreadCensus){0} : take_thread_census();
    if (census.is_known && census.of_program == 0 && library_is_needed(soname) &&
        !lttng_hears_of_forks() &&
        (lttng = NEXT(dlopen)(soname, RTLD_LAZY | RTLD_NOLOAD)) != NULL) {
        tell_lttng("lttng_ust_before_fork");
    }
    errno = saved_errno;
}

static void after_fork_in_parent(void)
{
    const int saved_errno = errno;
    if (lttng != NULL) {
        tell_lttng("lttng_ust_after_fork_parent");
    }
    errno = saved_errno;
}

static void after_fork_in_child(void)
{
    const int saved_errno = errno;
    if (lttng != NULL) {
        tell_lttng("lttng_ust_after_fork_child");
        // One of its threads that is still at work would abort if the child now closed its
        // descriptors to exec. One may also sleep on a lock for a moment, so look twice.
        for (int naps = 0, idle_looks = 0; naps < 1000 && idle_looks < 2; ++naps, nap()) {
            idle_looks = take_thread_census().busy_of_lttng == 0 ? idle_looks + 1 : 0;
        }
    }
    errno = saved_errno;
}

void prepare_lttng_for_forks(void)
{
    // Earlier versions hold a lock while handlers run, and LTTng-UST's own threads fork too.
    if (__GLIBC_PREREQ(2, 36)) {
        run_at_fork(before_fork, after_fork_in_parent, after_fork_in_child);
    }
}
