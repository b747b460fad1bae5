#include "thread_storage.h"

#include "loader.h"
#include "signal_handler.h"

#include <errno.h>
#include <lttng/ust-thread.h>
#include <pthread.h>

bool thread_storage_is_lazy;

// A key, since an initial-exec variable can make dlopen() fail for want of room.
static pthread_key_t allocated;
static _Thread_local char any_variable;

static void allocate(void)
{
    lttng_ust_init_thread();
    // Taking one variable's address allocates all of this library's.
    pthread_setspecific(allocated, &any_variable);
}

bool allocate_thread_storage(void)
{
    if (pthread_getspecific(allocated) != NULL) {
        return true;
    }
    const int saved_errno = errno;
    const bool safe = !in_signal_handler();
    if (safe) {
        allocate();
    }
    errno = saved_errno;
    return safe;
}

__attribute__((constructor)) static void detect_lazy_thread_storage(void)
{
    const int saved_errno = errno;
    if (loaded_by_dlopen() && pthread_key_create(&allocated, NULL) == 0) {
        allocate();
        thread_storage_is_lazy = true;
    }
    errno = saved_errno;
}
