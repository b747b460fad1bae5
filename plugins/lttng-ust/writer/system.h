// How the writer reaches the system without the program noticing.
//
// The program, or a sanitizer in it, may define any function of the C library. So the writer makes
// bare system calls and copies bytes itself. Once the program has begun to confine itself, any
// system call may be fatal, and the writer makes none.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <time.h>

#pragma GCC visibility push(hidden)

/// Whether the program may have installed a seccomp filter since it started.
extern bool is_confined;
extern bool ticks_are_cycles;

void prepare_system(bool recorder_reads_cycles);

/// Returns minus the error number on failure, and leaves errno alone.
long make_system_call(long number, long first, long second, long third, long fourth, long fifth,
                      long sixth);
#define SYSTEM_CALL(...) SYSTEM_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_CALL_PADDED(number, a, b, c, d, e, f, ...)                                          \
    make_system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

uint64_t read_clock(clockid_t clock);
/// The real-time clock less the monotonic one.
int64_t read_clock_offset(void);
/// Lets about a millisecond pass.
void nap(void);
/// Whether the word at an address can be read. It is false if the program is confined.
bool is_readable(const void* address);
/// Takes no system call.
pid_t id_of_thread(pthread_t thread);

/// While this is raised, no signal handler runs on the thread, unless the program is confined.
struct SignalGuard {
    bool is_raised;
    uint64_t mask[2];
};
void raise_guard(struct SignalGuard* guard);
void lower_guard(const struct SignalGuard* guard);

#pragma GCC visibility pop

static inline uint64_t read_cycles(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

static inline uint64_t read_ticks(void)
{
    return ticks_are_cycles ? read_cycles() : read_clock(CLOCK_MONOTONIC);
}

/// Whether an address can be read, given one that can.
static inline bool is_readable_beside(const void* address, const void* readable)
{
    enum { SMALLEST_PAGE = 4096 };
    return ((uintptr_t)address ^ (uintptr_t)readable) < SMALLEST_PAGE || is_readable(address);
}

static inline size_t measure_text(const char* text, size_t limit)
{
    size_t size = 0;
    while (size < limit && text[size] != '\0') {
        ++size;
    }
    return size;
}

/// Copies so many bytes and adds a terminator. Returns what follows that.
static inline char* put_text(char* to, const char* text, size_t size)
{
    for (size_t i = 0; i < size; ++i) {
        to[i] = text[i];
    }
    to[size] = '\0';
    return to + size + 1;
}

/// What follows `start` in the text, or null if the text does not begin so.
static inline const char* skip_start(const char* text, const char* start)
{
    for (; *start != '\0'; ++start, ++text) {
        if (*text != *start) {
            return NULL;
        }
    }
    return text;
}
