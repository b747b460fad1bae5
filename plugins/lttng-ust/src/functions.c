// libbabelcall-functions, which is preloaded into code built with -finstrument-functions. It puts
// calls in batches if a recording wants those, and otherwise passes them on. Either way the child
// of a fork registers with LTTng before its first event, as it does for a marked call.
#include <babelcall/detail/abi.h>

#include <dlfcn.h>
#include <errno.h>

#define EXPORTED __attribute__((visibility("default")))

typedef void Hook(void* function, void* call_site);

// A library that is there from the start reaches its variables with no call.
static _Thread_local void* cache __attribute__((tls_model("initial-exec")));

// Those of the next library: LTTng-UST's, or the C library's, which do nothing.
static Hook* next_enter;
static Hook* next_exit;
static void* (*next_dlopen)(const char*, int);
static int (*next_dlclose)(void*);

static void find_next_definitions(void)
{
    const int saved_errno = errno;
    next_enter = (Hook*)dlsym(RTLD_NEXT, "__cyg_profile_func_enter");
    next_exit = (Hook*)dlsym(RTLD_NEXT, "__cyg_profile_func_exit");
    next_dlopen = (__typeof__(next_dlopen))dlsym(RTLD_NEXT, "dlopen");
    next_dlclose = (__typeof__(next_dlclose))dlsym(RTLD_NEXT, "dlclose");
    errno = saved_errno;
}

__attribute__((constructor)) static void prepare(void)
{
    find_next_definitions();
    babelcall_prepare_for_functions();
}

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler calls these names.
EXPORTED void __cyg_profile_func_enter(void* function, void* call_site)
{
    if (!babelcall_batch_function(function, call_site, 0, &cache) && next_enter != NULL) {
        next_enter(function, call_site);
    }
}

EXPORTED void __cyg_profile_func_exit(void* function, void* call_site)
{
    if (!babelcall_batch_function(function, call_site, 1, &cache) && next_exit != NULL) {
        next_exit(function, call_site);
    }
}
// NOLINTEND(bugprone-reserved-identifier)

/// liblttng-ust-dl's events must not say that the parent loaded what a child did.
static void before_using_loader(void)
{
    // Another library's constructor may come here before ours has run.
    if (next_dlclose == NULL) {
        find_next_definitions();
    }
    babelcall_register_child();
}

// The loader searches the run path of whoever it will return to, so this must end in a jump.
EXPORTED void* dlopen(const char* file, int mode)
{
    before_using_loader();
    return next_dlopen(file, mode);
}

EXPORTED int dlclose(void* handle)
{
    before_using_loader();
    babelcall_forget_functions();
    const int result = next_dlclose(handle);
    babelcall_forget_functions();
    return result;
}
