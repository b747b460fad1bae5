// Emits the entry and the exit of a call.

// Inlines LTTng-UST's read lock, which is otherwise three indirect calls an event.
#define _LGPL_SOURCE

#include "provider/identity.h"
#include "provider/thread_storage.h"
#include "provider/tracepoints.h"

#include <babelcall/detail/abi.h>

#include <errno.h>
#include <sched.h>
#include <stdbool.h>
#include <time.h>

/// What the library keeps in a BabelcallCall.
struct __attribute__((may_alias)) OpenCall {
    /// The process that made the entry. It lies over `open`.
    uint64_t generation;
    uint64_t start_ns;
    const char* function;
    size_t function_size;
    // The exit repeats the entry's thread, even if a coroutine has moved to another.
    struct CallIdentity identity;
};

_Static_assert(sizeof(struct OpenCall) <= sizeof(struct BabelcallCall), "The ABI fixes the size");

// LTTng-UST keeps each of these flags on while its tracepoint has a probe.
const volatile int* const babelcall_event_switches[2] = {
    &lttng_ust_tracepoint_ouroboros___call_entry.state,
    &lttng_ust_tracepoint_ouroboros___call_exit.state};
const volatile int* const babelcall_batch_switch = &(const int){0};

static _Thread_local bool is_muted;

static uint64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

bool babelcall_mute_thread(bool muted)
{
    if (!thread_storage_is_ready()) {
        return true;
    }
    const bool previous = is_muted;
    is_muted = muted;
    return previous;
}

bool babelcall_recording(void)
{
    return thread_storage_is_ready() && !is_muted;
}

void babelcall_enter(struct BabelcallCall* call, const char* function, size_t function_size,
                     const char* args, const char* kwargs)
{
    if (!babelcall_recording()) {
        return;
    }
    const int saved_errno = errno;
    struct OpenCall* open_call = (struct OpenCall*)call;
    open_call->generation = process_generation();
    open_call->function = function;
    open_call->function_size = function_size;
    identify_call(&open_call->identity);

    char name[BABELCALL_VALUE_SIZE];
    babelcall_copy_value(name, function, function_size);
    lttng_ust_tracepoint(ouroboros, call_entry, open_call->identity.call_id,
                         open_call->identity.thread, name, args, kwargs, sched_getcpu());

    open_call->start_ns = monotonic_ns();
    errno = saved_errno;
}

__attribute__((noinline)) static void emit_exit(const struct OpenCall* open_call,
                                                enum BabelcallOutcome outcome, const char* value)
{
    const int saved_errno = errno;
    const uint64_t duration_ns = monotonic_ns() - open_call->start_ns;

    char name[BABELCALL_VALUE_SIZE];
    babelcall_copy_value(name, open_call->function, open_call->function_size);
    lttng_ust_tracepoint(ouroboros, call_exit, open_call->identity.call_id,
                         open_call->identity.thread, name, value, (uint8_t)outcome, duration_ns);
    errno = saved_errno;
}

void babelcall_exit(struct BabelcallCall* call, enum BabelcallOutcome outcome, const char* value)
{
    const struct OpenCall* open_call = (const struct OpenCall*)call;
    // A call that was open during a fork returns in both processes, but belongs to the parent.
    if (open_call->generation == process_generation()) {
        emit_exit(open_call, outcome, value);
    }
    call->open = 0;
}
