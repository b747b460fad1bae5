// Says when a thread leaves calls by a jump, or changes its stack.
#include "hooks/hooks.h"
#include "hooks/next.h"
#include "writer/thread_writer.h"

#include <setjmp.h>
#include <ucontext.h>

// Elsewhere, the calls that a jump leaves end with the next caller that returns.
#if defined(__x86_64__) || defined(__aarch64__)

/// glibc hides the pointers in a jmp_buf with this.
static uintptr_t pointer_guard;

static uintptr_t stack_pointer_in(const struct __jmp_buf_tag* buffer)
{
#ifdef __x86_64__
    const uintptr_t hidden = (uintptr_t)buffer->__jmpbuf[6];
    return (hidden >> 17 | hidden << 47) ^ pointer_guard;
#else
    return buffer->__jmpbuf[13] ^ pointer_guard;
#endif
}

static uintptr_t stack_pointer_of(const ucontext_t* context)
{
#ifdef __x86_64__
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
#else
    return context->uc_mcontext.sp;
#endif
}

void prepare_jump_hooks(void)
{
#ifdef __x86_64__
    __asm__("mov %%fs:0x30, %0" : "=r"(pointer_guard));
#else
    jmp_buf buffer;
    _setjmp(buffer);
    uintptr_t stack_pointer = 0;
    __asm__ volatile("mov %0, sp" : "=r"(stack_pointer));
    pointer_guard = stack_pointer_in(buffer) ^ stack_pointer;
#endif
}

static void note_jump(uintptr_t target, uintptr_t origin)
{
    if (thread_has_records()) {
        write_record(RECORD_JUMP, target, origin, 0, NO_TEXTS);
        abandon_records(target, origin);
    }
}

void __longjmp_chk(jmp_buf buffer, int value);

#define DEFINE_JUMP(name)                                                                          \
    HOOK void name(jmp_buf buffer, int value)                                                      \
    {                                                                                              \
        note_jump(stack_pointer_in(buffer), CALLERS_STACK_POINTER());                              \
        NEXT(name)(buffer, value);                                                                 \
        __builtin_unreachable();                                                                   \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
DEFINE_JUMP(longjmp)
DEFINE_JUMP(_longjmp)
DEFINE_JUMP(siglongjmp)
DEFINE_JUMP(__longjmp_chk)

HOOK int setcontext(const ucontext_t* context)
{
    note_jump(stack_pointer_of(context), CALLERS_STACK_POINTER());
    return NEXT(setcontext)(context);
}

/// The context may be resumed on another thread, and a compiler assumes that a function keeps its
/// thread. So this is never inlined.
__attribute__((noinline)) static void note_switch(enum RecordKind kind, uintptr_t stack_pointer)
{
    if (thread_has_records() || (kind == RECORD_RESUME && is_recording)) {
        write_record(kind, stack_pointer, 0, 0, NO_TEXTS);
        this_thread.depth = 0;
    }
}

HOOK int swapcontext(ucontext_t* saved, const ucontext_t* context)
{
    const uintptr_t stack_pointer = CALLERS_STACK_POINTER();
    note_switch(RECORD_SUSPEND, stack_pointer);
    const int result = NEXT(swapcontext)(saved, context);
    note_switch(RECORD_RESUME, stack_pointer);
    return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#else

void prepare_jump_hooks(void) {}

#endif
