// The hooks of code that GCC builds with -pg -mfentry -minstrument-return=call. They run before a
// function makes its frame and after it has removed it, so they must preserve every register.
#include "hooks/hooks.h"
#include "hooks/tail_calls.h"
#include "writer/calls.h"
#include "writer/objects.h"

#ifdef __x86_64__

#ifdef __SSE2__
#error This file, and all that its usual cases call, needs -mgeneral-regs-only
#endif

#include <cpuid.h>

enum { RESULT_WORDS = 7 };
// By their DWARF numbers.
enum { RAX = 0, RDX = 1, RSP = 7, RETURN_ADDRESS = 16, XMM0 = 17, XMM1 = 18 };
/// By the hint: the first so many of rdi, rsi, rdx, rcx, r8 and r9. Without one, all of those, rsp,
/// and xmm0 to xmm7.
static const uint32_t argument_masks[8] = {
    0x336 | 1 << RSP | 0xff << XMM0, 0, 0x20, 0x30, 0x32, 0x36, 0x136, 0x336};

typedef void Handler(const uint64_t* registers);

__asm__(".macro MOVE_REGISTER is_saving, name, number\n"
        ".if \\is_saving\n"
        "    mov %\\name, \\number*8(%rsp)\n"
        ".else\n"
        "    mov \\number*8(%rsp), %\\name\n"
        ".endif\n"
        ".endm\n"

        ".macro MOVE_REGISTERS is_saving\n"
        "    MOVE_REGISTER \\is_saving, rax, 0\n"
        "    MOVE_REGISTER \\is_saving, rdx, 1\n"
        "    MOVE_REGISTER \\is_saving, rcx, 2\n"
        "    MOVE_REGISTER \\is_saving, rsi, 4\n"
        "    MOVE_REGISTER \\is_saving, rdi, 5\n"
        ".irp n, 8, 9, 10, 11\n"
        "    MOVE_REGISTER \\is_saving, r\\n, \\n\n"
        ".endr\n"
        ".endm\n"

        ".macro DEFINE_HOOK name, handler, vectors:vararg\n"
        ".pushsection .text\n"
        ".p2align 4\n"
        ".globl \\name\n"
        ".type \\name, @function\n"
        "\\name:\n"
        ".cfi_startproc\n"
        "    endbr64\n"
        "    cmpb $0, is_recording_functions(%rip)\n"
        "    je 2f\n"
        "    push %rbp\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "    and $-16, %rsp\n"
        "    sub $26*8, %rsp\n"
        "    MOVE_REGISTERS 1\n"
        ".irp n, \\vectors\n"
        "    movq %xmm\\n, (17+\\n)*8(%rsp)\n"
        ".endr\n"
        "    lea 16(%rbp), %rax\n"
        "    mov %rax, 7*8(%rsp)\n"
        "    mov 8(%rbp), %rax\n"
        "    mov %rax, 16*8(%rsp)\n"
        "    mov %rsp, %rdi\n"
        "    call \\handler\\()_at_once\n"
        "    test %al, %al\n"
        "    jnz 1f\n"
        "    mov %rsp, %rdi\n"
        "    lea \\handler\\()_in_any_case(%rip), %rsi\n"
        "    call handle_with_all_saved\n"
        "1:  MOVE_REGISTERS 0\n"
        "    leave\n"
        ".cfi_def_cfa %rsp, 8\n"
        ".cfi_restore %rbp\n"
        "2:  ret\n"
        ".cfi_endproc\n"
        ".size \\name, . - \\name\n"
        ".popsection\n"
        ".endm\n"

        "DEFINE_HOOK babelcall_fentry, enter, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "DEFINE_HOOK babelcall_return, leave, 0, 1");

static bool has_xsave;

void prepare_frame_hooks(void)
{
    unsigned words[4] = {0};
    __cpuid(1, words[0], words[1], words[2], words[3]);
    has_xsave = (words[2] & bit_OSXSAVE) != 0;
}

__attribute__((used)) static void handle_with_all_saved(const uint64_t* registers, Handler* handler)
{
    if (this_thread.is_muted || drop_records(1)) {
        return;
    }
    // x87, SSE, AVX and AVX-512.
    enum { PARTS = 0xe7, SIZE = 2688, HEADER = 512, HEADER_SIZE = 64 };
    _Alignas(64) volatile char state[SIZE];
    for (int i = HEADER; i < HEADER + HEADER_SIZE; ++i) {
        state[i] = 0;
    }
    if (has_xsave) {
        __asm__ volatile("xsave64 %0" : "+m"(state) : "a"(PARTS), "d"(0) : "memory");
        handler(registers);
        __asm__ volatile("xrstor64 %0" : : "m"(state), "a"(PARTS), "d"(0) : "memory");
    } else {
        __asm__ volatile("fxsave64 %0" : "+m"(state) : : "memory");
        handler(registers);
        __asm__ volatile("fxrstor64 %0" : : "m"(state) : "memory");
    }
}

// NOLINTBEGIN(performance-no-int-to-ptr)

__attribute__((always_inline)) static inline void
put_frame_entry(struct ThreadBuffer* buffer, const uint64_t* registers, uint64_t code_address)
{
    const uint64_t* position = (const uint64_t*)registers[RSP];
    const uintptr_t tail_caller = find_tail_caller(position, registers[RETURN_ADDRESS]);
    const struct Entry entry = {code_address, registers[RSP], FRAME_ENTRY | tail_caller,
                                tail_caller == registers[RSP] ? 0 : *position};
    const unsigned hints = is_recording_values ? hints_for(code_address) : 0;
    if (is_recording_values && !needs_no_values(hints)) {
        put_entry_with_values(buffer, entry, registers, argument_masks[hints / HINT_REGISTERS],
                              hints < HINT_REGISTERS ? position : NULL);
    } else if (follows_hints && tail_caller <= registers[RSP]) {
        put_hinted_entry(buffer, entry);
    } else {
        // A callback is the only sign that a tail call goes on, so it is never taken back.
        put_entry(buffer, entry);
    }
}

__attribute__((noinline)) static void put_jump(struct ThreadBuffer* buffer,
                                               const uint64_t* registers)
{
    put_tail_call(buffer, registers[RSP]);
    begin_tail_call((const uint64_t*)registers[RSP], (const uint8_t*)registers[RETURN_ADDRESS],
                    registers);
}

__attribute__((always_inline)) static inline void put_return(struct ThreadBuffer* buffer,
                                                             const uint64_t* registers)
{
    enum { RET = 0xc3, REP = 0xf3 };
    const uint64_t position = registers[RSP];
    const uint8_t* next = (const uint8_t*)registers[RETURN_ADDRESS];
    end_tail_calls((const uint64_t*)position);
    if (next[0] != RET && (next[0] != REP || next[1] != RET)) {
        put_jump(buffer, registers);
    } else if (!is_recording_values ||
               (follows_hints && unsettled_frame(buffer, position) != NULL)) {
        put_hinted_exit(buffer, RECORD_RETURN, position);
    } else {
        uint64_t* words = buffer->next;
        words[1] = RESULT_WORDS;
        words[2] = position;
        words[3] = registers[RAX];
        words[4] = registers[RDX];
        words[5] = registers[XMM0];
        words[6] = registers[XMM1];
        this_thread.depth = 0;
        end_record(buffer, RESULT_WORDS, RECORD_RETURN_WITH_VALUES, read_ticks());
    }
}

// These two call nothing of the C library's. If they would have to, they do nothing, and return
// false.

__attribute__((used)) static bool enter_at_once(const uint64_t* registers)
{
    const uint64_t code_address =
        this_thread.is_muted ? 0 : known_code_address((const void*)registers[RETURN_ADDRESS]);
    struct ThreadBuffer* buffer =
        code_address == 0 ? NULL : begin_record_at_once(MOST_ENTRY_WORDS, registers[RSP]);
    if (__builtin_expect(buffer == NULL, 0)) {
        return false;
    }
    put_frame_entry(buffer, registers, code_address);
    return true;
}

__attribute__((used)) static bool leave_at_once(const uint64_t* registers)
{
    struct ThreadBuffer* buffer =
        this_thread.is_muted ? NULL : begin_record_at_once(RESULT_WORDS, registers[RSP]);
    if (__builtin_expect(buffer == NULL, 0)) {
        return false;
    }
    put_return(buffer, registers);
    return true;
}

__attribute__((used)) static void enter_in_any_case(const uint64_t* registers)
{
    const uint64_t code_address = find_code_address_quietly((const void*)registers[RETURN_ADDRESS]);
    struct ThreadBuffer* buffer = begin_record(MOST_ENTRY_WORDS, registers[RSP]);
    if (buffer != NULL) {
        put_frame_entry(buffer, registers, code_address);
    }
}

__attribute__((used)) static void leave_in_any_case(const uint64_t* registers)
{
    struct ThreadBuffer* buffer = begin_record(RESULT_WORDS, registers[RSP]);
    if (buffer != NULL) {
        put_return(buffer, registers);
    }
}

// NOLINTEND(performance-no-int-to-ptr)

#else

void prepare_frame_hooks(void) {}

#endif
