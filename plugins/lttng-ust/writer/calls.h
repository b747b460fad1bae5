// Writes the entries and exits of functions, less those that the recorder's Hints say it would
// drop.
#pragma once

#include "writer/thread_writer.h"

/// The words of an entry after its first.
struct Entry {
    uint64_t code_address;
    uint64_t stack_pointer;
    uint64_t place;
    uint64_t call_site;
};

struct CountedCall {
    uint64_t code_address;
    uint64_t stack_pointer;
};

/// The first `this_thread.depth` are open.
extern _Thread_local struct CountedCall counted_calls[MOST_HINTED_DEPTH]
    __attribute__((visibility("hidden")));

static inline bool is_paused(void)
{
    return __atomic_load_n(&shared_memory->hints.switches, __ATOMIC_RELAXED) % 2 != 0;
}

/// Its FunctionHints, or 0 while the recorder has not looked at it.
static inline unsigned hints_for(uint64_t code_address)
{
    const uint64_t slot = __atomic_load_n(
        &shared_memory->hints.functions[hint_slot_of(code_address)], __ATOMIC_RELAXED);
    const uint64_t hints = slot ^ code_address << HINT_BITS;
    return hints < 1 << HINT_BITS ? (unsigned)hints : 0;
}

static inline void fill_entry(struct ThreadBuffer* buffer, struct Entry entry)
{
    *(struct Entry*)(buffer->next + 1) = entry;
}

static inline void put_entry(struct ThreadBuffer* buffer, struct Entry entry)
{
    fill_entry(buffer, entry);
    end_record(buffer, ENTRY_WORDS, RECORD_ENTRY, read_ticks());
}

static inline void put_exit(struct ThreadBuffer* buffer, enum RecordKind kind, uint64_t key,
                            uint64_t ticks)
{
    this_thread.depth -= this_thread.depth > 0;
    buffer->next[1] = key;
    end_record(buffer, EXIT_WORDS, kind, ticks);
}

/// Null unless the latest record may be taken back. It is then an entry or a tail call.
static inline uint64_t* unsettled_entry(const struct ThreadBuffer* buffer)
{
    return words_before(buffer, buffer->next) > buffer->chunk->settled ? buffer->next - ENTRY_WORDS
                                                                       : NULL;
}

static inline unsigned kind_of_record(const uint64_t* record)
{
    return *record % (1 << RECORD_KIND_BITS);
}

static inline const struct Entry* entry_in(const uint64_t* record)
{
    return (const struct Entry*)(record + 1);
}

/// Counting too few calls only costs time, so whatever is in doubt is not counted.
static inline bool is_too_deep(struct Entry entry, bool counts, uint32_t max_depth)
{
    uint32_t depth = this_thread.depth;
    // A jump that no hook saw has left the calls whose frames are gone, or are this one's now.
    while (depth > 0 && (counted_calls[depth - 1].stack_pointer < entry.stack_pointer ||
                         (counted_calls[depth - 1].stack_pointer == entry.stack_pointer &&
                          ((entry.place & FRAME_ENTRY) != 0 ||
                           counted_calls[depth - 1].code_address == entry.code_address)))) {
        --depth;
    }
    const bool is_full = depth >= max_depth;
    if (!is_full && counts && depth < MOST_HINTED_DEPTH) {
        counted_calls[depth++] = (struct CountedCall){entry.code_address, entry.stack_pointer};
    }
    this_thread.depth = depth;
    return is_full;
}

static inline enum RecordKind judge_entry(struct Entry entry, const uint64_t* caller)
{
    const struct Hints* hints = &shared_memory->hints;
    if (caller != NULL && kind_of_record(caller) == RECORD_UNWANTED_SUBTREE &&
        entry_in(caller)->stack_pointer >= entry.stack_pointer) {
        return RECORD_UNWANTED_SUBTREE;
    }
    const unsigned found = hints->has_patterns ? hints_for(entry.code_address) : HINT_KNOWN;
    if ((found & (HINT_IGNORED | HINT_HIDDEN)) != 0) {
        return (found & HINT_IGNORED) != 0 ? RECORD_UNWANTED_SUBTREE : RECORD_UNWANTED_ENTRY;
    }
    const uint32_t max_depth = hints->max_depth;
    return max_depth != 0 && is_too_deep(entry, found != 0, max_depth) ? RECORD_UNWANTED_SUBTREE
                                                                       : RECORD_ENTRY;
}

/// Takes back an entry, and all that follows it. Returns false if it must stay. It sets `ticks` if
/// it reads the clock, as it then always has.
__attribute__((always_inline)) static inline bool take_back(struct ThreadBuffer* buffer,
                                                            uint64_t* entry, uint64_t* ticks)
{
    // The entry is withdrawn first. If the checks then pass, the recorder cannot have read it.
    __atomic_store_n(&buffer->chunk->size, words_before(buffer, entry), __ATOMIC_RELAXED);
    atomic_signal_fence(memory_order_seq_cst);
    const struct Hints* hints = &shared_memory->hints;
    if (kind_of_record(entry) == RECORD_ENTRY) {
        *ticks = read_ticks();
        if (((*ticks << RECORD_KIND_BITS) + RECORD_ENTRY - *entry) >> RECORD_KIND_BITS >=
            hints->short_ticks) {
            return false;
        }
        this_thread.depth -= this_thread.depth > 0;
    } else if (buffer->chunk->switches != __atomic_load_n(&hints->switches, __ATOMIC_RELAXED)) {
        *ticks = read_ticks();
        return false;
    }
    buffer->next = entry;
    return true;
}

/// The entry that began the frame at this position, if that may be taken back. What follows it are
/// the frame's tail calls, and callees that ended in such.
static inline uint64_t* unsettled_frame(const struct ThreadBuffer* buffer, uint64_t position)
{
    const uint64_t* settled = buffer->chunk->words + buffer->chunk->settled;
    for (uint64_t* record = buffer->next; record > settled;) {
        record -= ENTRY_WORDS;
        const struct Entry* entry = entry_in(record);
        if (entry->stack_pointer > position) {
            break;
        }
        if (entry->stack_pointer == position && kind_of_record(record) != RECORD_TAIL_CALL &&
            entry->place != (FRAME_ENTRY | position)) {
            return record;
        }
    }
    return NULL;
}

/// The latest record is a tail call. Returns the entry of the call that made it, if the new entry
/// is that of its target. Otherwise the call is over, and this returns the one that is left, if
/// any.
static inline const uint64_t* pass_tail_call(struct ThreadBuffer* buffer, const uint64_t* jump,
                                             struct Entry entry, uint64_t* ticks)
{
    const uint64_t position = entry_in(jump)->stack_pointer;
    if (entry.place == (FRAME_ENTRY | position)) {
        return jump - ENTRY_WORDS;
    }
    uint64_t* first = unsettled_frame(buffer, position);
    if (first == NULL || !take_back(buffer, first, ticks)) {
        __atomic_store_n(&buffer->chunk->size, words_before(buffer, buffer->next),
                         __ATOMIC_RELEASE);
        settle_records(buffer, buffer->next);
    }
    return unsettled_entry(buffer);
}

/// An entry that is not wanted needs no time. It is written all the same, since the recording may
/// be switched on, or a callee may be wanted, before the call returns.
__attribute__((always_inline)) static inline void put_hinted_entry(struct ThreadBuffer* buffer,
                                                                   struct Entry entry)
{
    const uint32_t switches = __atomic_load_n(&shared_memory->hints.switches, __ATOMIC_RELAXED);
    if (__builtin_expect(buffer->chunk->switches != switches, 0)) {
        settle_records(buffer, buffer->next);
        __atomic_store_n(&buffer->chunk->switches, switches, __ATOMIC_RELEASE);
        this_thread.depth = 0;
    }
    uint64_t ticks = 0;
    const uint64_t* caller = unsettled_entry(buffer);
    if (caller != NULL && kind_of_record(caller) == RECORD_TAIL_CALL) {
        caller = pass_tail_call(buffer, caller, entry, &ticks);
    }
    fill_entry(buffer, entry);
    const enum RecordKind kind =
        switches % 2 == 0 ? judge_entry(entry, caller) : RECORD_UNWANTED_ENTRY;
    if (kind == RECORD_ENTRY) {
        // The recorder must be able to reach this entry if the call hangs.
        if (caller != NULL && kind_of_record(caller) != RECORD_ENTRY) {
            settle_records(buffer, buffer->next);
        }
        buffer->ticks = ticks != 0 ? ticks : read_ticks();
    }
    publish_record(buffer, ENTRY_WORDS, kind, buffer->ticks);
    release_buffer(buffer);
}

/// Writes an exit, or takes its entry back. `key` is the function's address, or for RECORD_RETURN
/// its position.
__attribute__((always_inline)) static inline void
put_hinted_exit(struct ThreadBuffer* buffer, enum RecordKind kind, uint64_t key)
{
    uint64_t* entry = !follows_hints          ? NULL
                      : kind == RECORD_RETURN ? unsettled_frame(buffer, key)
                                              : unsettled_entry(buffer);
    uint64_t ticks = 0;
    if (entry == NULL || (kind == RECORD_EXIT &&
                          (entry_in(entry)->code_address ^ key) << (64 - ADDRESS_BITS) != 0)) {
        ticks = read_ticks();
    } else if (take_back(buffer, entry, &ticks)) {
        release_buffer(buffer);
        return;
    }
    put_exit(buffer, kind, key, ticks);
}

/// It may be taken back with its entry, if it directly follows that.
static inline void put_tail_call(struct ThreadBuffer* buffer, uint64_t position)
{
    const uint64_t* latest = follows_hints ? unsettled_entry(buffer) : NULL;
    if (latest != NULL && kind_of_record(latest) == RECORD_TAIL_CALL &&
        entry_in(latest)->stack_pointer < position) {
        uint64_t ticks = 0;
        latest = pass_tail_call(buffer, latest, (struct Entry){0}, &ticks);
    }
    this_thread.depth -= this_thread.depth > 0;
    fill_entry(buffer, (struct Entry){.stack_pointer = position});
    if (latest == NULL || entry_in(latest)->stack_pointer != position ||
        kind_of_record(latest) == RECORD_TAIL_CALL) {
        end_record(buffer, ENTRY_WORDS, RECORD_TAIL_CALL, read_ticks());
        return;
    }
    buffer->ticks = is_paused() ? buffer->ticks : read_ticks();
    publish_record(buffer, ENTRY_WORDS, RECORD_TAIL_CALL, buffer->ticks);
    release_buffer(buffer);
}

enum { MOST_STACK_WORDS = 32, MOST_ENTRY_WORDS = 64 };

/// Whether the recorder would drop the call whatever its values are.
static inline bool needs_no_values(unsigned hints)
{
    return (hints & (HINT_HIDDEN | HINT_IGNORED)) != 0;
}

/// `registers` has those of the mask, by their numbers. The recorder keeps only what is a
/// parameter.
__attribute__((always_inline)) static inline void
put_entry_with_values(struct ThreadBuffer* buffer, struct Entry entry, const uint64_t* registers,
                      uint64_t mask, const uint64_t* stack)
{
    *(struct Entry*)(buffer->next + 2) = entry;
    uint64_t* end = buffer->next + 1 + ENTRY_WORDS;
    __builtin_prefetch((char*)end + PREFETCH_BYTES, 1);
    *end++ = mask;
    for (; mask != 0; mask &= mask - 1) {
        *end++ = registers[__builtin_ctzll(mask)];
    }
    // A stack may end with any page.
    const bool is_whole = stack != NULL && is_readable_beside(stack + MOST_STACK_WORDS - 1, stack);
    for (size_t i = 0; stack != NULL && i < MOST_STACK_WORDS &&
                       (is_whole || is_readable_beside(stack + i, stack));
         ++i) {
        *end++ = stack[i];
    }
    const size_t words = (size_t)(end - buffer->next);
    buffer->next[1] = words;
    end_record(buffer, words, RECORD_ENTRY_WITH_VALUES, read_ticks());
}
