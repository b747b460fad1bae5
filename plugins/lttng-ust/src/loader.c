#include "loader.h"

#include "threads.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

bool library_is_loaded(const char* soname)
{
    void* library = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
    if (library == NULL) {
        dlerror();
        return false;
    }
    dlclose(library);
    return true;
}

bool loaded_by_dlopen(void)
{
    // Even with RTLD_GLOBAL, a library joins the program's scope only after its constructors.
    void* program = dlopen(NULL, RTLD_LAZY);
    const bool in_scope = dlsym(program, "babelcall_enter") != NULL;
    dlclose(program);
    dlerror();
    return !in_scope;
}

bool loader_is_consistent(void)
{
    return _r_debug.r_state == RT_CONSISTENT;
}

static _Atomic pid_t trial_thread;
static atomic_bool trial_passed;

static int pass_trial(struct dl_phdr_info* object, size_t size, void* data)
{
    (void)object, (void)size, (void)data;
    trial_passed = true;
    return 1;
}

static void* try_loader(void* unused)
{
    trial_thread = (pid_t)syscall(SYS_gettid);
    dl_iterate_phdr(pass_trial, NULL);
    return unused;
}

/// Counts the thread's sleep, not the time, so that a loaded machine gives the same answer.
static bool await_trial(void)
{
    for (int asleep = 0; !trial_passed && asleep < NAPS_PER_SECOND / 50; nap()) {
        asleep = trial_thread == 0 || thread_is_busy(trial_thread) ? 0 : asleep + 1;
    }
    return trial_passed;
}

// The lock is private to the C library, so a thread tries it, and stays there if it is held.
bool loader_is_unlocked(void)
{
    // A stack from the C library's cache could be that of one of the parent's LTTng-UST threads,
    // which LTTng-UST would then cancel at exit. Cancelling needs the loader.
    const size_t stack_size = (size_t)8 << 20;
    void* stack = mmap(NULL, stack_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED) {
        return false;
    }
    trial_thread = 0;
    trial_passed = false;
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    const bool started = pthread_attr_setstack(&attributes, stack, stack_size) == 0 &&
                         pthread_create(&thread, &attributes, try_loader, NULL) == 0;
    pthread_attr_destroy(&attributes);
    if (started) {
        if (!await_trial()) {
            return false;
        }
        pthread_join(thread, NULL);
    }
    munmap(stack, stack_size);
    return started;
}
