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

// By their DWARF numbers.
enum { RAX = 0, RDX = 1, RSP = 7, RETURN_ADDRESS = 16, XMM0 = 17, XMM1 = 18 };
/// rdi, rsi, rdx, rcx, r8 and r9.
#define INTEGER_ARGUMENTS UINT64_C(0x336)
/// Those, rsp, and xmm0 to xmm7.
#define ALL_ARGUMENTS (INTEGER_ARGUMENTS | 1 << RSP | UINT64_C(0xff) << XMM0)

/// Returns false, and does nothing, if it needs the C library and may not call that.
typedef bool Handler(const uint64_t* registers, bool may_call_out);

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
        "    xor %esi, %esi\n"
        "    call \\handler\n"
        "    test %al, %al\n"
        "    jnz 1f\n"
        "    mov %rsp, %rdi\n"
        "    lea \\handler(%rip), %rsi\n"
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

        "DEFINE_HOOK babelcall_fentry, handle_entry, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "DEFINE_HOOK babelcall_return, handle_return, 0, 1");

static bool has_xsave;

void prepare_frame_hooks(void)
{
    unsigned words[4] = {0};
    __cpuid(1, words[0], words[1], words[2], words[3]);
    has_xsave = (words[2] & bit_OSXSAVE) != 0;
}

__attribute__((used)) static void handle_with_all_saved(const uint64_t* registers, Handler* handler)
{
    // x87, SSE, AVX and AVX-512.
    enum { PARTS = 0xe7, SIZE = 2688, HEADER = 512, HEADER_SIZE = 64 };
    _Alignas(64) volatile char state[SIZE];
    for (int i = HEADER; i < HEADER + HEADER_SIZE; ++i) {
        state[i] = 0;
    }
    if (has_xsave) {
        __asm__ volatile("xsave64 %0" : "+m"(state) : "a"(PARTS), "d"(0) : "memory");
        handler(registers, true);
        __asm__ volatile("xrstor64 %0" : : "m"(state), "a"(PARTS), "d"(0) : "memory");
    } else {
        __asm__ volatile("fxsave64 %0" : "+m"(state) : : "memory");
        handler(registers, true);
        __asm__ volatile("fxrstor64 %0" : : "m"(state) : "memory");
    }
}

// NOLINTBEGIN(performance-no-int-to-ptr)

static inline struct ThreadBuffer* take_buffer(size_t words, uintptr_t position, bool may_call_out)
{
    return may_call_out ? begin_record(words, position) : begin_record_at_once(words, position);
}

__attribute__((used)) static bool handle_entry(const uint64_t* registers, bool may_call_out)
{
    if (this_thread.is_muted || drop_records(1)) {
        return true;
    }
    const uint64_t* position = (const uint64_t*)registers[RSP];
    const void* code = (const void*)registers[RETURN_ADDRESS];
    const uint64_t code_address =
        may_call_out ? find_code_address_quietly(code) : known_code_address(code);
    struct ThreadBuffer* buffer =
        code_address == 0 ? NULL
                          : take_buffer(is_recording_values ? MOST_ENTRY_WORDS : ENTRY_WORDS,
                                        registers[RSP], may_call_out);
    if (buffer == NULL) {
        return false;
    }
    const uintptr_t tail_caller = find_tail_caller(position, (uintptr_t)code);
    const struct Entry entry = {code_address, registers[RSP], FRAME_ENTRY | tail_caller,
                                tail_caller == registers[RSP] ? 0 : *position};
    const unsigned hints = is_recording_values ? hints_for(code_address) : 0;
    if (!is_recording_values || needs_no_values(hints)) {
        // The recorder must hear that a tail call goes on, so such an entry is never taken back.
        follows_hints&& tail_caller == 0 ? put_hinted_entry(buffer, entry)
                                         : put_entry(buffer, entry);
    } else if ((hints & HINT_NEEDS_NO_STACK) != 0) {
        put_entry_with_values(buffer, entry, registers, INTEGER_ARGUMENTS, NULL);
    } else {
        put_entry_with_values(buffer, entry, registers, ALL_ARGUMENTS, position);
    }
    return true;
}

__attribute__((used)) static bool handle_return(const uint64_t* registers, bool may_call_out)
{
    enum { RESULT_WORDS = 7, RET = 0xc3, REP = 0xf3 };
    if (this_thread.is_muted || drop_records(1)) {
        return true;
    }
    const uint64_t position = registers[RSP];
    const uint8_t* next = (const uint8_t*)registers[RETURN_ADDRESS];
    struct ThreadBuffer* buffer = take_buffer(RESULT_WORDS, position, may_call_out);
    if (buffer == NULL) {
        return false;
    }
    end_tail_calls((const uint64_t*)position);
    if (next[next[0] == REP] != RET) {
        put_exit(buffer, RECORD_TAIL_CALL, position, read_ticks());
        begin_tail_call((const uint64_t*)position, next, registers);
    } else if (!is_recording_values || (follows_hints && unsettled_entry(buffer) != NULL)) {
        put_hinted_exit(buffer, RECORD_RETURN, position);
    } else {
        const uint64_t words[] = {RESULT_WORDS,   position,        registers[RAX],
                                  registers[RDX], registers[XMM0], registers[XMM1]};
        for (size_t i = 1; i < RESULT_WORDS; ++i) {
            buffer->next[i] = words[i - 1];
        }
        this_thread.depth = 0;
        end_record(buffer, RESULT_WORDS, RECORD_RETURN_WITH_VALUES, read_ticks());
    }
    return true;
}

// NOLINTEND(performance-no-int-to-ptr)

#else

void prepare_frame_hooks(void) {}

#endif
