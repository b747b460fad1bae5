// Follows what a program asks of the kernel for itself: its threads' names, and its sandbox.
#include "hooks/hooks.h"
#include "hooks/next.h"
#include "writer/thread_writer.h"

#include <linux/seccomp.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <unistd.h>

#pragma weak pass_on_futex

static void note_name(pid_t thread, const char* name)
{
    if (is_recording) {
        char text[NAME_SIZE];
        put_text(text, name, measure_text(name, NAME_SIZE - 1));
        write_record(RECORD_THREAD_NAME, (uint64_t)thread, 0, 0, TEXTS(text));
    }
}

/// Comes before the request takes effect.
static void note_confinement(bool forbids_clocks)
{
    if (forbids_clocks) {
        stop_recording("the calls of a process after it has forbidden itself to read the clock");
    }
    is_confined = true;
}

static void before_prctl(long option, long argument)
{
    // Every filter needs no_new_privs, unless the process is privileged.
    if (option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP) {
        note_confinement(option == PR_SET_SECCOMP && argument == SECCOMP_MODE_STRICT);
    } else if (option == PR_SET_TSC && argument == PR_TSC_SIGSEGV) {
        note_confinement(true);
    }
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.

HOOK int pthread_setname_np(pthread_t thread, const char* name)
{
    // A detached thread may be gone afterwards.
    const pid_t id = id_of_thread(thread);
    const int error = NEXT(pthread_setname_np)(thread, name);
    if (error == 0) {
        note_name(id, name);
    }
    return error;
}

HOOK int prctl(int option, ...)
{
    va_list list;
    va_start(list, option);
    long arguments[4];
    for (int i = 0; i < 4; ++i) {
        arguments[i] = va_arg(list, long);
    }
    va_end(list);
    before_prctl(option, arguments[0]);
    const int result = NEXT(prctl)(option, arguments[0], arguments[1], arguments[2], arguments[3]);
    if (option == PR_SET_NAME && result == 0) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        note_name(id_of_thread(pthread_self()), (const char*)arguments[0]);
    }
    return result;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/// It has fixed parameters so that it can end in a jump, which a clone of the stack needs.
HOOK long hooked_syscall(long number, long first, long second, long third, long fourth, long fifth,
                         long sixth) __asm__("syscall");

long hooked_syscall(long number, long first, long second, long third, long fourth, long fifth,
                    long sixth)
{
    if (number == SYS_seccomp &&
        (first == SECCOMP_SET_MODE_STRICT || first == SECCOMP_SET_MODE_FILTER)) {
        // libseccomp probes the kernel with a request for the strict mode that has invalid flags.
        note_confinement(first == SECCOMP_SET_MODE_STRICT && second == 0);
    } else if (number == SYS_prctl) {
        before_prctl(first, second);
    } else if (number == SYS_futex && pass_on_futex != NULL) {
        return pass_on_futex(first, second, third, fourth, fifth, sixth);
    }
    return NEXT(syscall)(number, first, second, third, fourth, fifth, sixth);
}
