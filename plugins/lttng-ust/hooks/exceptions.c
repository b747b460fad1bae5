// Says when an exception leaves calls, and when it is caught.
#include "hooks/hooks.h"
#include "hooks/next.h"
#include "writer/objects.h"
#include "writer/thread_writer.h"

#include <unwind.h>

// Elsewhere, the calls that an exception leaves end with the next caller that returns.
#if defined(__x86_64__) || defined(__aarch64__)

enum { SET_IP, GET_CFA, GET_GR, BEGIN_CATCH, RUNTIME_FUNCTIONS };

static struct RuntimeFunction runtime[RUNTIME_FUNCTIONS] = {
    {"_Unwind_SetIP", "_Unwind_SetGR", {"libgcc_s.so.1", "libunwind.so.1"}},
    {"_Unwind_GetCFA", "_Unwind_SetGR", {"libgcc_s.so.1", "libunwind.so.1"}},
    {"_Unwind_GetGR", "_Unwind_SetGR", {"libgcc_s.so.1", "libunwind.so.1"}},
    {"__cxa_begin_catch", "__cxa_end_catch", {"libstdc++.so.6", "libc++abi.so.1"}},
};

void prepare_exception_hooks(void)
{
    for (int i = 0; i < RUNTIME_FUNCTIONS; ++i) {
        find_runtime_function(&runtime[i]);
    }
}

#define RUNTIME(index, name, caller)                                                               \
    ((__typeof__(&(name)))next_definition_for(&runtime[index], caller))

/// The Itanium C++ ABI puts the exception's std::type_info ten words before what the unwinder sees.
static const char* mangled_type_of(const struct _Unwind_Exception* exception)
{
    enum { TYPE_WORD = -10 };
    const uint64_t of_libstdcxx = 0x474e5543432b2b; // "GNUCC++"
    const uint64_t of_libcxx = 0x434c4e47432b2b;    // "CLNGC++"
    const uint64_t language = exception->exception_class >> 8;
    if (language != of_libstdcxx && language != of_libcxx) {
        return "";
    }
    const void* const* words = (const void* const*)exception;
    // There, std::rethrow_exception() of libstdc++ has the object of the first throw instead.
    if (language == of_libstdcxx && exception->exception_class % 256 == 1) {
        words = (const void* const*)((const struct _Unwind_Exception*)words[TYPE_WORD] - 1);
    }
    const char* name = ((const char* const*)words[TYPE_WORD])[1];
    // GCC marks the name of a local type so.
    return name + (name[0] == '*');
}

static void note_catch(uintptr_t stack_pointer, const char* handler, const void* exception)
{
    write_record(RECORD_CATCH, stack_pointer, handler != NULL ? find_code_address(handler) : 0,
                 (uintptr_t)exception, NO_TEXTS);
}

/// A language's runtime calls this just before it runs a frame's destructors or its handler.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
HOOK void _Unwind_SetIP(struct _Unwind_Context* frame, _Unwind_Ptr landing_pad)
{
    const void* caller = __builtin_return_address(0);
    RUNTIME(SET_IP, _Unwind_SetIP, caller)(frame, landing_pad);
    if (!thread_has_records()) {
        return;
    }
    const uintptr_t target = RUNTIME(GET_CFA, _Unwind_GetCFA, caller)(frame);
    const uintptr_t origin = CALLERS_STACK_POINTER();
    const uintptr_t address =
        RUNTIME(GET_GR, _Unwind_GetGR, caller)(frame, __builtin_eh_return_data_regno(0));
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const struct _Unwind_Exception* exception = (const struct _Unwind_Exception*)address;
    // The unwinder keeps a forced unwinding's callback there, and otherwise zero.
    if (exception->private_1 != 0) {
        write_record(RECORD_FORCED_UNWIND, target, origin, address, NO_TEXTS);
    } else {
        write_record(RECORD_UNWIND, target, origin, address, TEXTS(mangled_type_of(exception)));
    }
    abandon_records(target, origin);
    // The other word tells the frame of the handler. A runtime that is linked statically calls its
    // own __cxa_begin_catch(), so this is the last that is heard of the exception.
    if (exception->private_2 == target &&
        find_code_address(caller) >> ADDRESS_BITS !=
            find_code_address(next_definition_for(&runtime[BEGIN_CATCH], caller)) >> ADDRESS_BITS) {
        note_catch(target, NULL, exception);
    }
}

HOOK void* __cxa_begin_catch(void* exception)
{
    const char* caller = __builtin_return_address(0);
    if (thread_has_records()) {
        note_catch(CALLERS_STACK_POINTER(), caller - 1, exception);
    }
    return RUNTIME(BEGIN_CATCH, __cxa_begin_catch, caller)(exception);
}

#else

void prepare_exception_hooks(void) {}

#endif
