// Records the calls of C functions through LTTng. See babelcall-ust(3).
//
//     int add(int a, int b)
//     {
//         BABELCALL_ENTER("%d, %d", a, b);
//         int sum = a + b;
//         BABELCALL_RESULT("%d", sum);
//         return sum;
//     }
#pragma once

#include <babelcall/detail/abi.h>

#include <stdbool.h>

#ifdef BABELCALL_DISABLE

// Never called, so never defined: it keeps the formats checked and their arguments used.
int babelcall_detail_check_format(const char* format, ...) __attribute__((format(printf, 1, 2)));

// GCC 14 does not check a format inside sizeof.
#define BABELCALL_DETAIL_CHECK(...)                                                                \
    do {                                                                                           \
        if (0) {                                                                                   \
            (void)babelcall_detail_check_format(" " __VA_ARGS__);                                  \
        }                                                                                          \
    } while (0)

#define BABELCALL_ENTER(...) BABELCALL_DETAIL_CHECK(__VA_ARGS__)
#define BABELCALL_RESULT(...) BABELCALL_DETAIL_CHECK(__VA_ARGS__)
#define BABELCALL_FAIL(...) BABELCALL_DETAIL_CHECK(__VA_ARGS__)

#else

#if defined(__cplusplus) && __cplusplus >= 201703L
extern "C++" {
#include <exception>
}
#define BABELCALL_DETAIL_EXCEPTIONS() std::uncaught_exceptions()
#else
#define BABELCALL_DETAIL_EXCEPTIONS() 0
#endif

struct BabelcallFrame {
    struct BabelcallCall call;
    int exceptions_at_entry;
    bool has_result;
    bool failed;
    char result[BABELCALL_VALUE_SIZE];
};

BABELCALL_DETAIL_HELPER static inline void babelcall_detail_leave(struct BabelcallFrame* frame)
{
    if (__builtin_expect(frame->call.open == 0, 1)) {
        return;
    }
    if (BABELCALL_DETAIL_EXCEPTIONS() > frame->exceptions_at_entry) {
        babelcall_exit(&frame->call, BABELCALL_RAISED, BABELCALL_UNSEEN_EXCEPTION);
    } else if (frame->has_result) {
        babelcall_exit(&frame->call, frame->failed ? BABELCALL_RAISED : BABELCALL_RETURNED,
                       frame->result);
    } else {
        babelcall_exit(&frame->call, BABELCALL_RETURNED, BABELCALL_NO_VALUE);
    }
}

/// Records the entry now, and the exit on every way out of the enclosing scope. Takes a literal
/// printf format and its arguments, or nothing. They are evaluated only while a recording runs.
#define BABELCALL_ENTER(...)                                                                       \
    struct BabelcallFrame babelcall_frame __attribute__((cleanup(babelcall_detail_leave)));        \
    do {                                                                                           \
        babelcall_frame.call.open = 0;                                                             \
        if (BABELCALL_DETAIL_RECORDING()) {                                                        \
            babelcall_frame.exceptions_at_entry = BABELCALL_DETAIL_EXCEPTIONS();                   \
            babelcall_frame.has_result = false;                                                    \
            /* NOLINTNEXTLINE(bugprone-lambda-function-name) */                                    \
            babelcall_enter_formatted(&babelcall_frame.call, __func__, sizeof(__func__) - 1,       \
                                      " " __VA_ARGS__);                                            \
        }                                                                                          \
    } while (0)

#define BABELCALL_DETAIL_OUTCOME(is_failure, ...)                                                  \
    do {                                                                                           \
        if (__builtin_expect(babelcall_frame.call.open != 0, 0)) {                                 \
            babelcall_format_value(babelcall_frame.result, " " __VA_ARGS__);                       \
            babelcall_frame.has_result = true;                                                     \
            babelcall_frame.failed = (is_failure);                                                 \
        }                                                                                          \
    } while (0)

/// Sets the result that the exit will carry. The last result or failure wins.
#define BABELCALL_RESULT(...) BABELCALL_DETAIL_OUTCOME(false, __VA_ARGS__)

/// Makes the exit say that the call raised, with this text, such as `ENOENT: settings.ini`.
#define BABELCALL_FAIL(...) BABELCALL_DETAIL_OUTCOME(true, __VA_ARGS__)

#endif
