// The child of vfork() runs in its parent's memory, with its parent's thread-local variables, while
// that waits. So the child puts the parent's writer aside, and the parent takes it back.
#include "hooks/next.h"
#include "writer/thread_writer.h"

#include <sched.h>
#include <stdarg.h>
#include <unistd.h>

/// It is not on the stack, which the child overwrites.
static _Thread_local struct {
    struct ThreadWriter parent;
    struct SignalGuard guard;
    bool is_lent;
    void* return_address;
} loan;

/// A handler in the parent must not find the child's writer, so signals wait for its return.
static void before_loan(void)
{
    loan.guard.is_raised = false;
    if (is_recording) {
        raise_guard(&loan.guard);
    }
}

static void in_child(void)
{
    loan.parent = this_thread;
    loan.is_lent = true;
    this_thread = (struct ThreadWriter){.is_vfork_child = true};
    lower_guard(&loan.guard);
}

static void in_parent(void)
{
    if (loan.is_lent) {
        this_thread = loan.parent;
        loan.is_lent = false;
    }
    lower_guard(&loan.guard);
}

#if defined(__x86_64__) || defined(__aarch64__)

struct Return {
    long value;
    void* address;
};

__attribute__((used)) void* before_vfork(void* return_address)
{
    loan.return_address = return_address;
    before_loan();
    return (void*)NEXT(vfork);
}

__attribute__((used)) struct Return after_vfork(pid_t child)
{
    child == 0 ? in_child() : in_parent();
    return (struct Return){child, loan.return_address};
}

// It returns twice, so it keeps nothing on the stack.
__asm__(".text\n"
        ".globl vfork\n"
        ".type vfork, %function\n"
        "vfork:\n"
#ifdef __x86_64__
        "    endbr64\n"
        "    pop %rdi\n"
        "    call before_vfork\n"
        "    call *%rax\n"
        "    mov %eax, %edi\n"
        "    call after_vfork\n"
        "    push %rdx\n"
        "    ret\n"
#else
        "    hint 34\n" // bti c
        "    mov x0, x30\n"
        "    bl before_vfork\n"
        "    blr x0\n"
        "    bl after_vfork\n"
        "    ret x1\n"
#endif
        ".size vfork, . - vfork\n");

#endif

struct Start {
    int (*function)(void*);
    void* argument;
};

static int start_child(void* data)
{
    const struct Start* start = data;
    in_child();
    return start->function(start->argument);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
HOOK int clone(int (*function)(void*), void* stack, int flags, void* argument, ...)
{
    va_list list;
    va_start(list, argument);
    pid_t* parent_tid = va_arg(list, pid_t*);
    void* storage = va_arg(list, void*);
    pid_t* child_tid = va_arg(list, pid_t*);
    va_end(list);
    const int sharing = flags & (CLONE_VM | CLONE_VFORK | CLONE_SETTLS);
    if (sharing == (CLONE_VM | CLONE_VFORK) && function != NULL) {
        before_loan();
        const int child =
            NEXT(clone)(start_child, stack, flags, &(struct Start){function, argument}, parent_tid,
                        storage, child_tid);
        in_parent();
        return child;
    }
    // Two threads would then write through one set of variables, or through none that we know.
    if ((sharing & CLONE_VM) != 0) {
        stop_recording("the calls of a process after it has made a thread with clone(CLONE_VM)");
    }
    return NEXT(clone)(function, stack, flags, argument, parent_tid, storage, child_tid);
}
