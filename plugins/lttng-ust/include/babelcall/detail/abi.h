// What libbabelcall-ust exports. Programs use it through call.h and call.hpp, which compile it into
// them: no size, constant or signature here may change while the SONAME stays.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Wrapped C code may have a `bool` of its own, so <stdbool.h> stays out.
#ifdef __cplusplus
#define BABELCALL_DETAIL_BOOL bool
extern "C" {
#else
#define BABELCALL_DETAIL_BOOL _Bool
#endif

#pragma GCC visibility push(default)

/// Holds any value after cutting: 200 characters of four bytes, the mark and the terminator.
#define BABELCALL_VALUE_SIZE 804

/// Holds the result of a C function that Ouroboros wrapped, and its terminator.
#define BABELCALL_WRAPPED_RESULT_SIZE 256

/// The value of a call that gives no result.
#define BABELCALL_NO_VALUE "(no value)"

/// The value of a call whose exception cannot be seen: C++ hides it until a handler has it.
#define BABELCALL_UNSEEN_EXCEPTION "unknown: an exception left the scope"

enum BabelcallOutcome { BABELCALL_RETURNED = 0, BABELCALL_RAISED = 1 };

/// One call, on its caller's stack.
struct BabelcallCall {
    /// The caller sets this to zero. If entering changes it, the call needs babelcall_exit().
    uint64_t open;
    uint64_t reserved[15];
};

/// Each points to a flag that is not zero while a recording wants one of the two events.
extern const volatile int* const babelcall_event_switches[2];
/// The same for babelcall-record, whose library stands in for this one.
extern const volatile int* const babelcall_batch_switch;

/// Asked once for each call while a flag is on: whether its entry will be recorded.
BABELCALL_DETAIL_BOOL babelcall_recording(void);

/// Records an entry. `function` is any bytes and outlives the call; `args` and `kwargs` are UTF-8.
void babelcall_enter(struct BabelcallCall* call, const char* function, size_t function_size,
                     const char* args, const char* kwargs);

/// Records an entry, with `args` made as by babelcall_format_value().
void babelcall_enter_formatted(struct BabelcallCall* call, const char* function,
                               size_t function_size, const char* format, ...)
    __attribute__((format(printf, 4, 5)));

/// Records the exit of a call if it is open, and closes it. `value` is UTF-8.
void babelcall_exit(struct BabelcallCall* call, enum BabelcallOutcome outcome, const char* value);

/// Turns any bytes into terminated UTF-8, cut to fit BABELCALL_VALUE_SIZE. Returns the length.
size_t babelcall_copy_value(char* value, const char* bytes, size_t size);

/// Does the same with the output of printf. The first character of `format` is skipped: the macros
/// put one there, since compilers warn about an empty format.
void babelcall_format_value(char* value, const char* format, ...)
    __attribute__((format(printf, 2, 3)));

/// Turns any bytes into terminated UTF-8. What does not fit `capacity` is cut, with no mark.
void babelcall_copy_text(char* text, size_t capacity, const char* bytes, size_t size);

/// These two cut as Ouroboros's C runtime does, and skip nothing of `format`. It is not checked,
/// since the wrapper's choices draw warnings: `%p` for any pointer, or an empty one.
void babelcall_enter_wrapped(struct BabelcallCall* call, const char* function, size_t function_size,
                             const char* format, ...);
void babelcall_format_wrapped_result(char* result, const char* format, ...);

/// Sets whether entries on this thread are ignored, and returns the previous setting.
BABELCALL_DETAIL_BOOL babelcall_mute_thread(BABELCALL_DETAIL_BOOL muted);

/// An exception that has not been caught yet.
struct BabelcallThrown {
    /// Its std::type_info.
    const void* type;
    void* object;
};

/// Gives, once, the latest exception of this thread that passed a `catch (ExceptionProbe&)`.
struct BabelcallThrown babelcall_take_thrown(void);

/// Whether a handler of this std::type_info would catch it. If so, `object` becomes what that
/// handler would get.
BABELCALL_DETAIL_BOOL babelcall_catch_as(struct BabelcallThrown* thrown, const void* type);

#pragma GCC visibility pop

#define BABELCALL_DETAIL_SWITCHED_ON()                                                             \
    ((*babelcall_event_switches[0] | *babelcall_event_switches[1] | *babelcall_batch_switch) != 0)

#define BABELCALL_DETAIL_RECORDING()                                                               \
    (__builtin_expect(BABELCALL_DETAIL_SWITCHED_ON(), 0) && babelcall_recording())

/// Keeps a function of these headers out of a program's -finstrument-functions trace. The standard
/// library's inline functions cannot be kept out, so the headers call as few as they can.
#define BABELCALL_DETAIL_HELPER __attribute__((no_instrument_function))

#ifdef __cplusplus
}
#endif
