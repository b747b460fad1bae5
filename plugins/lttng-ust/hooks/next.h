// The definitions that a program would reach without this library. Each hook passes its call on.
#pragma once

#include <stddef.h>

/// For a function of the C library's that this library defines too.
#define HOOK __attribute__((visibility("default")))

#define FOR_EACH_HOOKED_NAME(X)                                                                    \
    X(__longjmp_chk)                                                                               \
    X(_longjmp)                                                                                    \
    X(clone)                                                                                       \
    X(dlclose)                                                                                     \
    X(dlopen)                                                                                      \
    X(longjmp)                                                                                     \
    X(prctl)                                                                                       \
    X(pthread_setname_np)                                                                          \
    X(setcontext)                                                                                  \
    X(siglongjmp)                                                                                  \
    X(swapcontext)                                                                                 \
    X(syscall)                                                                                     \
    X(vfork)

struct NextDefinitions {
#define DECLARE(name) void* of_##name;
    FOR_EACH_HOOKED_NAME(DECLARE)
#undef DECLARE
};

#pragma GCC visibility push(hidden)

extern struct NextDefinitions next_definitions;

/// Looking a name up is not async-signal-safe, so the constructor does this for all.
void find_next_definitions(void);

/// A function of a language's runtime. A C program may load that later, by dlopen(), and may load
/// several, which RTLD_NEXT does not see.
struct RuntimeFunction {
    const char* name;
    /// Another function of the same library, which is not hooked.
    const char* sibling;
    /// The libraries that usually have it.
    const char* libraries[2];
    /// Set if one of those was there from the start.
    void* definition;
};

void find_runtime_function(struct RuntimeFunction* function);
/// `caller` is the hook's return address. Null if the process has no such function.
void* next_definition_for(const struct RuntimeFunction* function, const void* caller);
/// What next_definition_for() has found may have been unloaded.
void forget_local_definitions(void);

#pragma GCC visibility pop

/// Under musl, another library's constructor may run before ours.
#define NEXT(name)                                                                                 \
    ((__typeof__(&(name)))(next_definitions.of_##name != NULL                                      \
                               ? next_definitions.of_##name                                        \
                               : (find_next_definitions(), next_definitions.of_##name)))
