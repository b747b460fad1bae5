// Takes the place of Ouroboros's C runtime, and sends the records of wrapped code to LTTng. Copy it
// over that file, and link with libbabelcall-ust. See babelcall-ust(3).

// Ouroboros's guard, so that `-include` of this file also displaces its own.
#ifndef OUROBOROS_RUNTIME_H
#define OUROBOROS_RUNTIME_H

#include <babelcall/detail/abi.h>

// Ouroboros's runtime includes these, and wrapped code may have come to rely on that.
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct _ouro_call {
    struct BabelcallCall _call;
    char _result[BABELCALL_WRAPPED_RESULT_SIZE];
};

#define _ouro_enter(frame, name, ...)                                                              \
    ((frame)->_call.open = 0,                                                                      \
     BABELCALL_DETAIL_RECORDING()                                                                  \
         ? (__builtin_memcpy((frame)->_result, BABELCALL_NO_VALUE, sizeof(BABELCALL_NO_VALUE)),    \
            babelcall_enter_wrapped(&(frame)->_call, name, __builtin_strlen(name), __VA_ARGS__))   \
         : (void)0)

#define _ouro_set_result(frame, ...)                                                               \
    (__builtin_expect((frame)->_call.open != 0, 0)                                                 \
         ? babelcall_format_wrapped_result((frame)->_result, __VA_ARGS__)                          \
         : (void)0)

BABELCALL_DETAIL_HELPER static inline void _ouro_emit(struct _ouro_call* _frame)
{
    if (__builtin_expect(_frame->_call.open != 0, 0)) {
        babelcall_exit(&_frame->_call, BABELCALL_RETURNED, _frame->_result);
    }
}

BABELCALL_DETAIL_HELPER static inline char _ouro_min_open(struct BabelcallCall* _call,
                                                          char _recording, const char* _name)
{
    _call->open = 0;
    if (_recording) {
        babelcall_enter(_call, _name, __builtin_strlen(_name), "", "");
    }
    return 0;
}

BABELCALL_DETAIL_HELPER static inline void _ouro_min_close(struct BabelcallCall* _call)
{
    if (__builtin_expect(_call->open != 0, 0)) {
        babelcall_exit(_call, BABELCALL_RETURNED, BABELCALL_NO_VALUE);
    }
}

// Minimal mode declares only the byte `__ouro`, with this as its initialiser. An exit needs more,
// so this ends that declaration and adds its own. A stack of calls kept elsewhere would not survive
// longjmp().
#define _ouro_min_enter(name)                                                                      \
    (char)BABELCALL_DETAIL_RECORDING();                                                            \
    struct BabelcallCall _ouro_min_call __attribute__((cleanup(_ouro_min_close)));                 \
    const char _ouro_min_opened __attribute__((unused)) =                                          \
        _ouro_min_open(&_ouro_min_call, __ouro, name)

BABELCALL_DETAIL_HELPER static inline void _ouro_min_exit(const char* _byte)
{
    (void)_byte;
}

#endif
