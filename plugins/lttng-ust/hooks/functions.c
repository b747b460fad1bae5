// The hooks that code built with -finstrument-functions calls.
#include "hooks/hooks.h"
#include "hooks/next.h"
#include "writer/calls.h"
#include "writer/objects.h"

#include <dlfcn.h>

typedef void FunctionHook(void* function, void* call_site);

// Null unless a library of the program's has hooks of its own.
static FunctionHook* next_enter;
static FunctionHook* next_exit;

void prepare_function_hooks(void)
{
    // The C library's hooks are one function, which does nothing.
    FunctionHook* enter = (FunctionHook*)dlsym(RTLD_NEXT, "__cyg_profile_func_enter");
    FunctionHook* exit = (FunctionHook*)dlsym(RTLD_NEXT, "__cyg_profile_func_exit");
    if (enter != exit) {
        next_enter = enter;
        next_exit = exit;
    }
}

static inline bool wants_record(void)
{
    return is_recording_functions && !this_thread.is_muted;
}

__attribute__((noinline)) static void enter_in_any_case(void* function, void* call_site,
                                                        uintptr_t stack_pointer, const void* place)
{
    if (wants_record() && !drop_records(1)) {
        const struct Entry entry = {find_code_address_quietly(function), stack_pointer,
                                    (uintptr_t)place, (uintptr_t)call_site};
        struct ThreadBuffer* buffer = begin_record(ENTRY_WORDS, stack_pointer);
        if (buffer != NULL) {
            put_entry(buffer, entry);
        }
    }
    if (next_enter != NULL) {
        next_enter(function, call_site);
    }
}

__attribute__((noinline)) static void exit_in_any_case(void* function, void* call_site,
                                                       uintptr_t stack_pointer)
{
    if (next_exit != NULL) {
        next_exit(function, call_site);
    }
    if (wants_record() && !drop_records(1)) {
        struct ThreadBuffer* buffer = begin_record(EXIT_WORDS, stack_pointer);
        if (buffer != NULL) {
            put_exit(buffer, RECORD_EXIT, (uintptr_t)function, read_ticks());
        }
    }
}

HOOK void __cyg_profile_func_enter(void* function, void* call_site)
{
    const uintptr_t stack_pointer = CALLERS_STACK_POINTER();
    const void* place = __builtin_return_address(0);
    if (!wants_record() || next_enter != NULL ||
        !enter_at_once((struct Entry){known_code_address(function), stack_pointer, (uintptr_t)place,
                                      (uintptr_t)call_site})) {
        enter_in_any_case(function, call_site, stack_pointer, place);
    }
}

HOOK void __cyg_profile_func_exit(void* function, void* call_site)
{
    const uintptr_t stack_pointer = CALLERS_STACK_POINTER();
    if (!wants_record() || next_exit != NULL ||
        !leave_at_once(RECORD_EXIT, (uintptr_t)function, stack_pointer)) {
        exit_in_any_case(function, call_site, stack_pointer);
    }
}
