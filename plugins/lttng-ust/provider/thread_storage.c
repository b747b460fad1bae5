#include "provider/thread_storage.h"

#include <dlfcn.h>
#include <errno.h>
#include <lttng/ust-thread.h>
#include <pthread.h>
#include <unwind.h>

bool thread_storage_is_lazy;

// A key, since an initial-exec variable can make dlopen() fail for want of room.
static pthread_key_t allocated;
static _Thread_local char any_variable;

// The signal mask cannot tell: a worker thread often blocks everything, and a handler may block
// nothing.
static _Unwind_Reason_Code stop_if_interrupted(struct _Unwind_Context* frame, void* found)
{
    int interrupted = 0;
    (void)_Unwind_GetIPInfo(frame, &interrupted);
    *(bool*)found = interrupted != 0;
    return interrupted != 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static bool in_signal_handler(void)
{
    bool found = false;
    _Unwind_Backtrace(stop_if_interrupted, &found);
    return found;
}

static bool loaded_by_dlopen(void)
{
    // Even with RTLD_GLOBAL, a library joins the program's scope only after its constructors.
    void* program = dlopen(NULL, RTLD_LAZY);
    const bool in_scope = dlsym(program, "babelcall_enter") != NULL;
    dlclose(program);
    dlerror();
    return !in_scope;
}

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
