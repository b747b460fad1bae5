// Keeps tracing right in the child of a fork, with no preloaded library.
//
// Unless LTTng-UST is told of a fork, the child never hears of later recordings, and hangs in
// exit() if another thread was inside a tracepoint. liblttng-ust-fork tells it by wrapping fork();
// these handlers make the same three calls.
#include "identity.h"

#include <dlfcn.h>
#include <errno.h>
#include <lttng/ust-fork.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local sigset_t signals_before_fork;

static void notify(void (*step)(sigset_t*))
{
    const int saved_errno = errno;
    step(&signals_before_fork);
    errno = saved_errno;
}

static void before_fork(void)
{
    notify(lttng_ust_before_fork);
}

static void after_fork_in_parent(void)
{
    notify(lttng_ust_after_fork_parent);
}

static void after_fork_in_child(void)
{
    notify(lttng_ust_after_fork_child);
}

static bool should_notify_lttng(void)
{
#if defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 36
    // These versions hold a lock while handlers run, and LTTng-UST's own threads fork too.
    return false;
#else
    const char* setting = getenv("BABELCALL_REGISTER_CHILDREN");
    if (setting != NULL && strcmp(setting, "0") == 0) {
        return false;
    }
    // Telling LTTng-UST twice would take its locks twice.
    void* wrapper = dlopen("liblttng-ust-fork.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (wrapper != NULL) {
        dlclose(wrapper);
        return false;
    }
    dlerror();
    return true;
#endif
}

__attribute__((constructor)) static void install_fork_handlers(void)
{
    const int saved_errno = errno;
    pthread_atfork(NULL, NULL, begin_process_generation);
    if (should_notify_lttng()) {
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    }
    errno = saved_errno;
}
