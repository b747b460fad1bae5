// Wrappers of the C library's blocking functions. They are in a library of their own, so that only
// a program that is recorded with --waits goes through them.
#pragma once

#include "hooks/next.h"
#include "writer/calls.h"

#include <errno.h>

struct Wrapped {
    const char* name;
    void* definition;
};

#pragma GCC visibility push(hidden)

void find_wrapped_definitions(void);

// These fill in the subject of a wait. They never change errno, and follow no pointer that may be
// bad.
void describe_descriptor(struct SharedWait* wait, int descriptor, int64_t size);
void describe_socket(struct SharedWait* wait, int descriptor, const void* address, size_t size);
void describe_time(struct SharedWait* wait, const struct timespec* length);
void describe_number(struct SharedWait* wait, enum WaitSubject subject, int64_t number);
void describe_variable(struct SharedWait* wait, enum WaitSubject subject,
                       const volatile void* variable);

void begin_wait(struct SharedWait* wait, const char* function, const void* call_site,
                uintptr_t callers_stack);

#pragma GCC visibility pop

static inline bool wants_waits(void)
{
    return is_recording && !this_thread.is_muted;
}

static inline void end_wait(const struct SharedWait* wait, int64_t result, int error)
{
    const uint64_t words[] = {wait->position, (uint64_t)result, (uint64_t)error};
    write_words(RECORD_WAIT_EXIT, words, 3);
}

/// The linker gathers these, so that the constructor can look them all up: that is not
/// async-signal-safe.
#define DECLARE_WRAPPED(name)                                                                      \
    __attribute__((used, section("babelcall_wrapped"),                                             \
                   aligned(sizeof(struct Wrapped)))) static struct Wrapped wrapped_##name = {      \
        #name, NULL}

#define WRAPPED(name)                                                                              \
    ((__typeof__(&(name)))(wrapped_##name.definition != NULL                                       \
                               ? wrapped_##name.definition                                         \
                               : (find_wrapped_definitions(), wrapped_##name.definition)))

/// Passes a call on, and records it. `describe` is a statement that may use `wait`, and `error` an
/// expression that may use `result`. If the thread is cancelled, there is nothing to undo.
#define RECORDED(name, call, describe, error)                                                      \
    ({                                                                                             \
        struct SharedWait storage;                                                                 \
        struct SharedWait* wait = wants_waits() ? &storage : NULL;                                 \
        if (wait != NULL) {                                                                        \
            describe_number(wait, WAIT_FOR_NOTHING_NAMED, 0);                                      \
            describe;                                                                              \
            begin_wait(wait, name, __builtin_return_address(0), CALLERS_STACK_POINTER());          \
        }                                                                                          \
        const __typeof__(call) result = call;                                                      \
        if (wait != NULL) {                                                                        \
            end_wait(wait, (int64_t)result, error);                                                \
        }                                                                                          \
        result;                                                                                    \
    })

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists of parameters and of arguments.

/// Defines `name`, which is recorded as `shown` and fails with -1 and errno.
#define WRAP_AS(shown, type, name, parameters, arguments, describe)                                \
    DECLARE_WRAPPED(name);                                                                         \
    HOOK type name parameters                                                                      \
    {                                                                                              \
        __typeof__(&(name)) next = WRAPPED(name);                                                  \
        return RECORDED(#shown, next arguments, describe, result == (type)-1 ? errno : 0);         \
    }

#define WRAP(type, name, ...) WRAP_AS(name, type, name, __VA_ARGS__)

/// The same for a function that returns the number of its error.
#define WRAP_PTHREAD(name, parameters, arguments, describe)                                        \
    DECLARE_WRAPPED(name);                                                                         \
    HOOK int name parameters                                                                       \
    {                                                                                              \
        return RECORDED(#name, WRAPPED(name) arguments, describe, result > 0 ? result : 0);        \
    }

// NOLINTEND(bugprone-macro-parentheses)
