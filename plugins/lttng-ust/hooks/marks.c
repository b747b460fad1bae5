// The interface of libbabelcall-ust. This library has that one's SONAME, so the loader takes it in
// that one's place, and LTTng-UST stays out of the program.
#include "writer/thread_writer.h"

#include <babelcall/detail/abi.h>

const volatile int* const babelcall_event_switches[2] = {&is_recording, &is_recording};
const volatile int* const babelcall_batch_switch = &is_recording;

bool babelcall_mute_thread(bool muted)
{
    const bool previous = this_thread.is_muted;
    this_thread.is_muted = muted;
    return previous;
}

bool babelcall_recording(void)
{
    // Dropping a call here spares it the rendering of its values.
    return is_recording && !this_thread.is_muted && !drop_records(2);
}

void babelcall_enter(struct BabelcallCall* call, const char* function, size_t function_size,
                     const char* args, const char* kwargs)
{
    if (!is_recording || this_thread.is_muted) {
        return;
    }
    char name[BABELCALL_VALUE_SIZE];
    babelcall_copy_value(name, function, function_size);
    write_record(RECORD_MARK_ENTRY, (uintptr_t)call, CALLERS_STACK_POINTER(), 0,
                 TEXTS(name, args, kwargs));
    call->open = this_thread.process;
}

void babelcall_exit(struct BabelcallCall* call, enum BabelcallOutcome outcome, const char* value)
{
    // A call that was open during a fork returns in both processes, but belongs to the parent.
    if (is_recording && call->open != 0 &&
        call->open == __atomic_load_n(fork_word, __ATOMIC_RELAXED)) {
        write_record(RECORD_MARK_EXIT, (uintptr_t)call, CALLERS_STACK_POINTER(), outcome,
                     TEXTS(value));
    }
    call->open = 0;
}
