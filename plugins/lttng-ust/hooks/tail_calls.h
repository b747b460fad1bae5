// A function that is built with -mfentry may end in a jump, and whatever it jumps to returns in its
// place. No hook sees that return unless the target is built so too. So a later call is made within
// the jump only if it finds the function's return address still on the stack.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOST_TAIL_CALLS = 8 };

struct TailCall {
    const uint64_t* position;
    uint64_t return_address;
    /// 0 if unknown.
    uintptr_t target;
    /// Where the loader will put the target, if it has not yet.
    const uintptr_t* late_target;
    /// The position of a call that is running within the jump, or null.
    const uint64_t* callback;
};

struct TailCalls {
    unsigned count;
    struct TailCall calls[MOST_TAIL_CALLS];
};

#pragma GCC visibility push(hidden)

extern _Thread_local struct TailCalls tail_calls;

/// `registers` are those at the instruction `jump`, by their DWARF numbers.
void begin_tail_call(const uint64_t* position, const uint8_t* jump, const uint64_t* registers);
uintptr_t search_tail_calls(const uint64_t* position, uintptr_t code);

#pragma GCC visibility pop

/// For a call that begins: the position of the tail call within which it is made, or 0.
/// `position` is that of its return address. `code` is where its hook returns to, or 0 if the hooks
/// of -mfentry will not see it end.
static inline uintptr_t find_tail_caller(const uint64_t* position, uintptr_t code)
{
    return tail_calls.count == 0 ? 0 : search_tail_calls(position, code);
}

/// The frame at this position has ended, and so has all that lay below it.
static inline void end_tail_calls(const uint64_t* position)
{
    unsigned count = tail_calls.count;
    while (count > 0 && tail_calls.calls[count - 1].position <= position) {
        tail_calls.count = --count;
    }
    if (count > 0 && tail_calls.calls[count - 1].callback <= position) {
        tail_calls.calls[count - 1].callback = 0;
    }
}
