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

static struct ThreadBuffer* begin_entry(struct Entry* entry, const void* function, size_t words)
{
    if (!wants_record() || drop_records(1)) {
        return NULL;
    }
    entry->code_address = find_code_address_quietly(function);
    return begin_record(words, entry->stack_pointer);
}

__attribute__((noinline)) static void enter_in_any_case(void* function, void* call_site,
                                                        uintptr_t stack_pointer, const void* place)
{
    struct Entry entry = {0, stack_pointer, (uintptr_t)place, (uintptr_t)call_site};
    struct ThreadBuffer* buffer = begin_entry(&entry, function, ENTRY_WORDS);
    if (buffer != NULL) {
        put_entry(buffer, entry);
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

// The usual cases of an entry and an exit call nothing.

__attribute__((used)) static void enter_without_values(void* function, void* call_site)
{
    const uintptr_t stack_pointer = CALLERS_STACK_POINTER();
    const void* place = __builtin_return_address(0);
    const struct Entry entry = {wants_record() && next_enter == NULL ? known_code_address(function)
                                                                     : 0,
                                stack_pointer, (uintptr_t)place, (uintptr_t)call_site};
    struct ThreadBuffer* buffer =
        entry.code_address != 0 ? begin_record_at_once(ENTRY_WORDS, stack_pointer) : NULL;
    if (__builtin_expect(buffer == NULL, 0)) {
        enter_in_any_case(function, call_site, stack_pointer, place);
    } else if (follows_hints) {
        put_hinted_entry(buffer, entry);
    } else {
        put_entry(buffer, entry);
    }
}

HOOK void __cyg_profile_func_exit(void* function, void* call_site)
{
    const uintptr_t stack_pointer = CALLERS_STACK_POINTER();
    struct ThreadBuffer* buffer = wants_record() && next_exit == NULL
                                      ? begin_record_at_once(EXIT_WORDS, stack_pointer)
                                      : NULL;
    if (__builtin_expect(buffer == NULL, 0)) {
        exit_in_any_case(function, call_site, stack_pointer);
    } else {
        put_hinted_exit(buffer, RECORD_EXIT, (uintptr_t)function);
    }
}

// By the time that it calls its hook, a function has its arguments in its frame, or in the
// registers that a call preserves. Only assembler can see those as they are.
#ifdef __x86_64__

enum { STACK_POINTER = 7, RETURN_ADDRESS = 16 };
/// rbx, rbp, rsp and r12 to r15.
#define PRESERVED_REGISTERS UINT64_C(0xf0c8)

__asm__(".pushsection .text\n"
        ".p2align 4\n"
        ".globl __cyg_profile_func_enter\n"
        ".type __cyg_profile_func_enter, @function\n"
        "__cyg_profile_func_enter:\n"
        ".cfi_startproc\n"
        "    endbr64\n"
        "    cmpb $0, is_recording_values(%rip)\n"
        "    je enter_without_values\n"
        // The return address is then the last word of the array.
        "    sub $16*8+8, %rsp\n"
        ".cfi_adjust_cfa_offset 16*8+8\n"
        "    lea 8(%rsp), %rdx\n"
        "    lea 17*8(%rdx), %rax\n"
        "    mov %rbx, 3*8(%rdx)\n"
        "    mov %rbp, 6*8(%rdx)\n"
        "    mov %rax, 7*8(%rdx)\n"
        ".irp n, 12, 13, 14, 15\n"
        "    mov %r\\n, \\n*8(%rdx)\n"
        ".endr\n"
        "    call enter_with_values\n"
        "    add $16*8+8, %rsp\n"
        ".cfi_adjust_cfa_offset -(16*8+8)\n"
        "    ret\n"
        ".cfi_endproc\n"
        ".size __cyg_profile_func_enter, . - __cyg_profile_func_enter\n"
        ".popsection");

#elif defined(__aarch64__)

enum { STACK_POINTER = 31, RETURN_ADDRESS = 30 };
/// x19 to x29, sp, and d8 to d15.
#define PRESERVED_REGISTERS UINT64_C(0xff00bff80000)

__asm__(".pushsection .text\n"
        ".p2align 4\n"
        ".globl __cyg_profile_func_enter\n"
        ".type __cyg_profile_func_enter, %function\n"
        "__cyg_profile_func_enter:\n"
        ".cfi_startproc\n"
        "    hint 34\n" // bti c
        "    adrp x2, is_recording_values\n"
        "    ldrb w2, [x2, :lo12:is_recording_values]\n"
        "    cbz w2, enter_without_values\n"
        "    mov x3, sp\n"
        "    sub sp, sp, 48*8\n"
        ".cfi_adjust_cfa_offset 48*8\n"
        ".irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n"
        "    str x\\n, [sp, \\n*8]\n"
        ".endr\n"
        ".cfi_rel_offset x30, 30*8\n"
        "    str x3, [sp, 31*8]\n"
        ".irp n, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "    str d\\n, [sp, (32+\\n)*8]\n"
        ".endr\n"
        "    mov x2, sp\n"
        "    bl enter_with_values\n"
        "    ldr x30, [sp, 30*8]\n"
        "    add sp, sp, 48*8\n"
        ".cfi_restore x30\n"
        ".cfi_adjust_cfa_offset -48*8\n"
        "    ret\n"
        ".cfi_endproc\n"
        ".size __cyg_profile_func_enter, . - __cyg_profile_func_enter\n"
        ".popsection");

#else

HOOK void __cyg_profile_func_enter(void* function, void* call_site)
    __attribute__((alias("enter_without_values")));

#endif

#ifdef PRESERVED_REGISTERS

/// It reads the function's frame, which a sanitizer has fenced.
__attribute__((used, no_sanitize("address", "thread"))) static void
enter_with_values(void* function, void* call_site, const uint64_t* registers)
{
    struct Entry entry = {0, registers[STACK_POINTER], registers[RETURN_ADDRESS],
                          (uintptr_t)call_site};
    struct ThreadBuffer* buffer = begin_entry(&entry, function, MOST_ENTRY_WORDS);
    if (buffer != NULL && needs_no_values(hints_for(entry.code_address))) {
        put_hinted_entry(buffer, entry);
    } else if (buffer != NULL) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const uint64_t* stack = (const uint64_t*)entry.stack_pointer;
        put_entry_with_values(buffer, entry, registers, PRESERVED_REGISTERS, stack);
    }
    if (next_enter != NULL) {
        next_enter(function, call_site);
    }
}

#endif
