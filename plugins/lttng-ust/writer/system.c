#include "writer/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>

bool is_confined;
bool ticks_are_cycles;

static long (*libc_syscall)(long, ...);
static int (*libc_clock_gettime)(clockid_t, struct timespec*);

void prepare_system(bool recorder_reads_cycles)
{
    libc_syscall = (__typeof__(libc_syscall))dlsym(RTLD_NEXT, "syscall");
    // Sanitizers and libfaketime replace clock_gettime(), and leave its other name alone.
    libc_clock_gettime = (__typeof__(libc_clock_gettime))dlsym(RTLD_NEXT, "__clock_gettime");
    if (libc_clock_gettime == NULL) {
        dlerror();
        libc_clock_gettime = clock_gettime;
    }
    ticks_are_cycles = recorder_reads_cycles && read_cycles() != 0;
}

long make_system_call(long number, long first, long second, long third, long fourth, long fifth,
                      long sixth)
{
    const int saved_errno = errno;
    long result = libc_syscall(number, first, second, third, fourth, fifth, sixth);
    result = result == -1 ? -errno : result;
    errno = saved_errno;
    return result;
}

uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    libc_clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

int64_t read_clock_offset(void)
{
    // The thread may lose its processor between the two clocks.
    enum { TRIES = 8, CLOSE_ENOUGH_NS = 100000 };
    for (int tries = 1;; ++tries) {
        const uint64_t before = read_clock(CLOCK_MONOTONIC);
        const uint64_t real = read_clock(CLOCK_REALTIME);
        if (tries == TRIES || read_clock(CLOCK_MONOTONIC) - before < CLOSE_ENOUGH_NS) {
            return (int64_t)(real - before);
        }
    }
}

void nap(void)
{
    const struct timespec length = {.tv_nsec = 1000000};
    if (!is_confined) {
        SYSTEM_CALL(SYS_nanosleep, &length);
        return;
    }
    const uint64_t until = read_clock(CLOCK_MONOTONIC) + (uint64_t)length.tv_nsec;
    while (read_clock(CLOCK_MONOTONIC) < until) {
    }
}

bool is_readable(const void* address)
{
    // The kernel reads the set of signals before it refuses the request.
    return !is_confined && address != NULL &&
           SYSTEM_CALL(SYS_rt_sigprocmask, -1, address, NULL, _NSIG / 8) == -EINVAL;
}

pid_t id_of_thread(pthread_t thread)
{
    // Linux makes the id of a thread's clock from that of the thread.
    clockid_t clock = -1;
    pthread_getcpuclockid(thread, &clock);
    return ~clock >> 3;
}

void raise_guard(struct SignalGuard* guard)
{
    // A fault that is blocked kills the process, which may have a handler for a stack overflow.
    const uint64_t all[2] = {~(UINT64_C(1) << (SIGSEGV - 1) | UINT64_C(1) << (SIGBUS - 1)),
                             UINT64_MAX};
    guard->is_raised = !is_confined &&
                       SYSTEM_CALL(SYS_rt_sigprocmask, SIG_BLOCK, all, guard->mask, _NSIG / 8) == 0;
}

void lower_guard(const struct SignalGuard* guard)
{
    if (guard->is_raised) {
        SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, guard->mask, NULL, _NSIG / 8);
    }
}
