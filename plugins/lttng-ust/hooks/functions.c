// The hooks that code built with -finstrument-functions calls.
#include "hooks/hooks.h"
#include "hooks/next.h"
#include "writer/objects.h"
#include "writer/thread_writer.h"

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

static inline void put_entry(struct ThreadBuffer* buffer, uint64_t code_address,
                             uintptr_t stack_pointer, const void* place, const void* call_site,
                             uint64_t ticks)
{
    buffer->next[1] = code_address;
    buffer->next[2] = stack_pointer;
    buffer->next[3] = (uintptr_t)place;
    buffer->next[4] = (uintptr_t)call_site;
    end_record(buffer, ENTRY_WORDS, RECORD_ENTRY, ticks);
}

static inline void put_exit(struct ThreadBuffer* buffer, const void* function, uint64_t ticks)
{
    buffer->next[1] = (uintptr_t)function;
    end_record(buffer, EXIT_WORDS, RECORD_EXIT, ticks);
}

static inline bool wants_record(void)
{
    return is_recording_functions && !this_thread.is_muted;
}

__attribute__((noinline)) static void enter_in_any_case(void* function, void* call_site,
                                                        uintptr_t stack_pointer, const void* place)
{
    if (wants_record() && !drop_records(1)) {
        uint64_t code_address = known_code_address(function);
        if (code_address == 0) {
            // The search calls the C library, for which the program may have instrumented code.
            struct SignalGuard guard;
            raise_guard(&guard);
            this_thread.is_muted = true;
            code_address = find_code_address(function);
            this_thread.is_muted = false;
            lower_guard(&guard);
        }
        struct ThreadBuffer* buffer = begin_record(ENTRY_WORDS, stack_pointer);
        if (buffer != NULL) {
            put_entry(buffer, code_address, stack_pointer, place, call_site, read_ticks());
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
            put_exit(buffer, function, read_ticks());
        }
    }
}

HOOK void __cyg_profile_func_enter(void* function, void* call_site)
{
    const uintptr_t stack_pointer = CALLERS_STACK_POINTER();
    const void* place = __builtin_return_address(0);
    if (__builtin_expect(wants_record() && next_enter == NULL, 1)) {
        const uint64_t code_address = known_code_address(function);
        struct ThreadBuffer* buffer =
            code_address != 0 ? begin_record_at_once(ENTRY_WORDS, stack_pointer) : NULL;
        if (__builtin_expect(buffer != NULL, 1)) {
            put_entry(buffer, code_address, stack_pointer, place, call_site, read_ticks());
            return;
        }
    }
    enter_in_any_case(function, call_site, stack_pointer, place);
}

HOOK void __cyg_profile_func_exit(void* function, void* call_site)
{
    const uintptr_t stack_pointer = CALLERS_STACK_POINTER();
    if (__builtin_expect(wants_record() && next_exit == NULL, 1)) {
        struct ThreadBuffer* buffer = begin_record_at_once(EXIT_WORDS, stack_pointer);
        if (__builtin_expect(buffer != NULL, 1)) {
            put_exit(buffer, function, read_ticks());
            return;
        }
    }
    exit_in_any_case(function, call_site, stack_pointer);
}
