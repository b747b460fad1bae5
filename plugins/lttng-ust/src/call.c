// Emits the entry and the exit of a call.

// Inlines LTTng-UST's read lock, which is otherwise three indirect calls an event.
#define _LGPL_SOURCE

#include "fork.h"
#include "format.h"
#include "identity.h"
#include "mark_records.h"
#include "switches.h"
#include "thread_state.h"
#include "tracepoints.h"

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

_Thread_local struct ThreadState thread_state;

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
    const bool previous = thread_state.is_muted;
    thread_state.is_muted = muted;
    return previous;
}

/// A call is recorded in one form, so that a recording of all events has it once.
static inline bool marks_go_in_batches(void)
{
    return batches_are_wanted() && !events_are_wanted();
}

void babelcall_register_child(void)
{
    // LTTng-UST's threads use the loader during a registration, and must not wait for its end.
    if (child_registration == REGISTRATION_DUE) {
        recording_thread();
    }
}

bool babelcall_recording(void)
{
    return recording_thread() != NULL && BABELCALL_DETAIL_SWITCHED_ON();
}

__attribute__((noinline)) static void emit_entry(struct BabelcallCall* call, const char* function,
                                                 size_t function_size, const char* args,
                                                 const char* kwargs)
{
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

void babelcall_enter(struct BabelcallCall* call, const char* function, size_t function_size,
                     const char* args, const char* kwargs)
{
    const struct ThreadState* thread = recording_thread();
    if (thread != NULL && marks_go_in_batches()) {
        batch_entry(thread, call, function, function_size, args, kwargs);
    } else if (thread != NULL) {
        emit_entry(call, function, function_size, args, kwargs);
    }
}

static inline bool enter_with_numbers(struct BabelcallCall* call, const char* function,
                                      size_t function_size, const char* format, va_list* arguments)
{
    const struct ThreadState* thread = marks_go_in_batches() ? recording_thread() : NULL;
    return thread != NULL &&
           batch_formatted_entry(thread, call, function, function_size, format, arguments);
}

void babelcall_enter_formatted(struct BabelcallCall* call, const char* function,
                               size_t function_size, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const bool is_done = enter_with_numbers(call, function, function_size, format + 1, &arguments);
    va_end(arguments);
    if (is_done) {
        return;
    }
    char args[BABELCALL_VALUE_SIZE];
    va_list same_arguments;
    va_start(arguments, format);
    va_start(same_arguments, format);
    format_value(args, format, &arguments, &same_arguments);
    va_end(same_arguments);
    va_end(arguments);
    babelcall_enter(call, function, function_size, args, "");
}

void babelcall_enter_wrapped(struct BabelcallCall* call, const char* function, size_t function_size,
                             const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const bool is_done = enter_with_numbers(call, function, function_size, format, &arguments);
    va_end(arguments);
    if (is_done) {
        return;
    }
    char args[512];
    va_list same_arguments;
    va_start(arguments, format);
    va_start(same_arguments, format);
    format_text(args, sizeof(args), format, &arguments, &same_arguments);
    va_end(same_arguments);
    va_end(arguments);
    babelcall_enter(call, function, function_size, args, "");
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
    if (open_call->generation == (process_generation() | CALL_IS_BATCHED)) {
        batch_exit(&thread_state, call, outcome, value);
    } else if (open_call->generation == process_generation()) {
        emit_exit(open_call, outcome, value);
    }
    call->open = 0;
}
