#include "hooks/tail_calls.h"

#include "writer/system.h"

_Thread_local struct TailCalls tail_calls;

// NOLINTBEGIN(performance-no-int-to-ptr): this follows the addresses in x86-64 instructions.

static const uint8_t* skip_prefixes(const uint8_t* code)
{
    const char* after_endbr64 = skip_start((const char*)code, "\xf3\x0f\x1e\xfa");
    code = after_endbr64 != NULL ? (const uint8_t*)after_endbr64 : code;
    // `bnd` and `notrack`.
    return code + (*code == 0xf2 || *code == 0x3e);
}

static intptr_t displacement_at(const uint8_t* code)
{
    return (int32_t)(code[0] | code[1] << 8 | code[2] << 16 | (uint32_t)code[3] << 24);
}

/// By its number in an instruction. A tail call has restored the registers that a call preserves,
/// so its target is in none of those.
static bool read_register(const uint64_t* registers, unsigned number, uint64_t* value)
{
    static const int8_t dwarf_numbers[16] = {0, 2, 1,  -1, 7,  -1, 4,  5,
                                             8, 9, 10, 11, -1, -1, -1, -1};
    *value = dwarf_numbers[number] >= 0 ? registers[dwarf_numbers[number]] : 0;
    return dwarf_numbers[number] >= 0;
}

/// Of `jmp *OPERAND`; 0 for any other instruction.
static uintptr_t target_of_indirect_jump(const uint8_t* code, const uint64_t* registers)
{
    const unsigned rex = *code >> 4 == 4 ? *code++ : 0;
    if (code[0] != 0xff || (code[1] >> 3) % 8 != 4) {
        return 0;
    }
    const unsigned mode = code[1] >> 6;
    const bool has_index = mode != 3 && code[1] % 8 == 4;
    const uint8_t* rest = code + 2 + has_index;
    const unsigned base = rest[-1] % 8;
    const unsigned index = has_index ? (code[2] >> 3) % 8 + (rex & 2) * 4 : 4;
    uint64_t address = 0;
    uint64_t scaled = 0;
    if (mode == 0 && base == 5) {
        address = (has_index ? 0 : (uintptr_t)rest + 4) + (uint64_t)displacement_at(rest);
    } else if (read_register(registers, base + (rex & 1) * 8, &address)) {
        address += (uint64_t)(mode == 1 ? (int8_t)*rest : mode == 2 ? displacement_at(rest) : 0);
    } else {
        return 0;
    }
    if (index != 4 && !read_register(registers, index, &scaled)) {
        return 0;
    }
    return mode == 3 ? address
                     : *(const uintptr_t*)(address + (scaled << (has_index ? code[2] >> 6 : 0)));
}

void begin_tail_call(const uint64_t* position, const uint8_t* jump, const uint64_t* registers)
{
    enum { NEAR_JUMP = 0xe9, SHORT_JUMP = 0xeb, PUSH = 0x68 };
    struct TailCall call = {position, *position, 0, NULL, NULL};
    jump = skip_prefixes(jump);
    if (*jump == NEAR_JUMP || *jump == SHORT_JUMP) {
        const uint8_t* target =
            *jump == NEAR_JUMP ? jump + 5 + displacement_at(jump + 1) : jump + 2 + (int8_t)jump[1];
        call.target = (uintptr_t)target;
        // An entry of the PLT is `jmp *slot(%rip)`. Until its first call, that leads to a `push`.
        const uint8_t* stub = skip_prefixes(target);
        if (stub[0] == 0xff && stub[1] == 0x25) {
            const uintptr_t* slot = (const uintptr_t*)(stub + 6 + displacement_at(stub + 2));
            call.target = *slot;
            call.late_target =
                call.target != 0 && *skip_prefixes((const uint8_t*)call.target) == PUSH ? slot
                                                                                        : NULL;
        }
    } else {
        call.target = target_of_indirect_jump(jump, registers);
    }
    const unsigned count =
        tail_calls.count < MOST_TAIL_CALLS ? tail_calls.count : MOST_TAIL_CALLS - 1;
    tail_calls.calls[count] = call;
    tail_calls.count = count + 1;
}

// NOLINTEND(performance-no-int-to-ptr)

/// A loop may call a function anew from the same place, so the position alone proves nothing.
static bool has_jumped_to(const struct TailCall* call, uintptr_t code)
{
    // `endbr64`, and the longest form of the hook's call.
    enum { LONGEST_START = 4 + 6 };
    const bool is_late = call->late_target != NULL && is_readable(call->late_target);
    return code - (is_late ? *call->late_target : call->target) <= LONGEST_START;
}

uintptr_t search_tail_calls(const uint64_t* position, uintptr_t code)
{
    for (unsigned count = tail_calls.count; count > 0; tail_calls.count = --count) {
        struct TailCall* call = &tail_calls.calls[count - 1];
        if (position < call->callback) {
            return 0;
        }
        // The stack may be that of a fiber which has been freed.
        if (call->position < position || !is_readable_beside(call->position, position) ||
            *call->position != call->return_address) {
            continue;
        }
        if (code == 0 || call->position > position) {
            call->callback = code != 0 ? position : NULL;
            return (uintptr_t)call->position;
        }
        if (has_jumped_to(call, code)) {
            tail_calls.count = count - 1;
            return (uintptr_t)position;
        }
    }
    return 0;
}
