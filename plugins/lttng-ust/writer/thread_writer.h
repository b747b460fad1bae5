// Appends a thread's records to the shared memory. All of it is async-signal-safe.
//
// A signal handler may interrupt a record, and may never return. So it does not touch the buffer
// that is in use, and writes to the thread's next one. The recorder merges them by time.
#pragma once

#include "process/fork_word.h"
#include "writer/connection.h"
#include "writer/system.h"

#include <stdatomic.h>

enum { BUFFERS_PER_THREAD = 4, PREFETCH_BYTES = 512 };

struct ThreadBuffer {
    uint64_t* next;
    uint64_t* limit;
    struct Chunk* chunk;
    /// Of its latest record.
    uint64_t ticks;
    /// The stack pointer of the hook that is writing here, or zero.
    volatile uintptr_t user;
};

struct ThreadWriter {
    /// The value of `fork_word` for which the rest holds.
    uint32_t process;
    bool is_muted;
    bool is_vfork_child;
    struct ThreadBuffer buffers[BUFFERS_PER_THREAD];
    uint64_t chunks_taken;
    /// All zero until the thread's first record.
    struct ThreadIdentity identity;
    /// At least so many of its open calls count towards the recorder's `max_depth`.
    uint32_t depth;
};

#pragma GCC visibility push(hidden)

/// Nothing else may be touched while these are off. A hook can run before this library is
/// relocated, or before the thread has its variables: in an ifunc resolver, for one.
extern volatile int is_recording;
extern bool is_recording_functions;
extern bool is_recording_values;
extern bool follows_hints;

extern _Thread_local struct ThreadWriter this_thread;

/// Call this once the recorder has the shared memory.
void start_recording(unsigned recorder_flags);
/// Tells the recorder what will be missing from here on, and why.
void stop_recording(const char* reason);

/// Finds a buffer with room for so many words. Returns null if the record must be left out.
struct ThreadBuffer* begin_record(size_t words, uintptr_t stack_pointer);

/// Writes a LongRecord. `texts` ends with null. Returns whether the record was written.
bool write_record(enum RecordKind kind, uint64_t first, uint64_t second, uint64_t third,
                  const char* const* texts);

/// The same for a record whose three numbers are followed by more words.
bool write_words(enum RecordKind kind, const uint64_t* words, size_t count);

/// Frees the buffers of the hooks that a jump leaves, as one out of a signal handler may.
void abandon_records(uintptr_t target, uintptr_t origin);

#pragma GCC visibility pop

#define TEXTS(...) ((const char* const[]){__VA_ARGS__, NULL})
#define NO_TEXTS ((const char* const[]){NULL})
/// That of the function which called the present one.
#define CALLERS_STACK_POINTER() ((uintptr_t)__builtin_dwarf_cfa())

static inline bool belongs_to_this_process(const struct ThreadWriter* thread)
{
    return thread->process == __atomic_load_n(fork_word, __ATOMIC_RELAXED);
}

/// Whether the recorder may hold open calls of this thread.
static inline bool thread_has_records(void)
{
    return is_recording && this_thread.identity.thread != 0 &&
           belongs_to_this_process(&this_thread);
}

static inline bool has_room(const struct ThreadBuffer* buffer, size_t words)
{
    return (uintptr_t)buffer->next + words * sizeof(uint64_t) <= (uintptr_t)buffer->limit;
}

static inline void hold_buffer(struct ThreadBuffer* buffer, uintptr_t stack_pointer)
{
    buffer->user = stack_pointer;
    atomic_signal_fence(memory_order_seq_cst);
}

static inline void release_buffer(struct ThreadBuffer* buffer)
{
    atomic_signal_fence(memory_order_seq_cst);
    buffer->user = 0;
}

/// The usual case of begin_record(), which calls nothing. Returns null for any other.
static inline struct ThreadBuffer* begin_record_at_once(size_t words, uintptr_t stack_pointer)
{
    struct ThreadBuffer* buffer = &this_thread.buffers[0];
    if (__builtin_expect(buffer->user != 0 || !belongs_to_this_process(&this_thread), 0)) {
        return NULL;
    }
    hold_buffer(buffer, stack_pointer);
    if (__builtin_expect(!has_room(buffer, words), 0)) {
        release_buffer(buffer);
        return NULL;
    }
    return buffer;
}

static inline uint32_t words_before(const struct ThreadBuffer* buffer, const uint64_t* place)
{
    return (uint32_t)(place - buffer->chunk->words);
}

/// Promises the recorder that no record before this place will be taken back.
static inline void settle_records(struct ThreadBuffer* buffer, const uint64_t* place)
{
    __atomic_store_n(&buffer->chunk->settled, words_before(buffer, place), __ATOMIC_RELEASE);
}

/// Publishes the record, once all but its first word is at `next`.
static inline void publish_record(struct ThreadBuffer* buffer, size_t words, enum RecordKind kind,
                                  uint64_t ticks)
{
    uint64_t* end = buffer->next + words;
    *buffer->next = ticks << RECORD_KIND_BITS | kind;
    atomic_signal_fence(memory_order_seq_cst);
    buffer->next = end;
    __atomic_store_n(&buffer->chunk->size, words_before(buffer, end), __ATOMIC_RELEASE);
}

/// Publishes it for good, and releases the buffer.
static inline void end_record(struct ThreadBuffer* buffer, size_t words, enum RecordKind kind,
                              uint64_t ticks)
{
    // The recorder's processor had these lines last.
    __builtin_prefetch((char*)buffer->next + PREFETCH_BYTES, 1);
    publish_record(buffer, words, kind, ticks);
    buffer->ticks = ticks;
    settle_records(buffer, buffer->next);
    release_buffer(buffer);
}

/// If the thread is known to have no room, counts so many records as lost and returns true. This is
/// all that a call costs while the recorder is stopped or dead.
static inline bool drop_records(unsigned count)
{
    struct ThreadBuffer* buffer = &this_thread.buffers[0];
    if (buffer->limit != NULL || buffer->chunk == NULL || buffer->user != 0 ||
        !belongs_to_this_process(&this_thread) ||
        !__atomic_load_n(&shared_memory->is_stalled, __ATOMIC_RELAXED)) {
        return false;
    }
    hold_buffer(buffer, CALLERS_STACK_POINTER());
    __atomic_store_n(&buffer->chunk->lost, buffer->chunk->lost + count, __ATOMIC_RELEASE);
    release_buffer(buffer);
    return true;
}
