// A thread's place in its batch, and the steps that keep a record whole whatever interrupts it.
//
// A signal handler that finds the cursor busy cannot wait, and the code that it interrupted may
// never resume. So it seals that batch, retires the cursor and takes another. If the interrupted
// code does resume, it finds the seal, and writes its record again.
#pragma once

#include "batch.h"
#include "spool.h"
#include "thread_state.h"

#include <signal.h>

enum { SITE_BITS = 10, KNOWN_OBJECTS = 8 };

/// Something that the batch has defined: a function and its caller, or a mark's name and format.
struct KnownSite {
    uintptr_t keys[2];
    /// It is known only while this is the cursor's.
    uint32_t batch_number;
    uint16_t index;

    // Of a mark.
    /// Where the batch has its name, which its format follows. Zero for a function.
    uint16_t name_offset;
    uint16_t name_size;
    uint16_t format_size;
    /// Whether the text at its addresses cannot change.
    bool is_constant;
    /// The types of the format's arguments.
    uint32_t signature;
};

struct KnownObject {
    uintptr_t start;
    uintptr_t size;
};

struct Cursor {
    struct Batch* batch;
    uint64_t latest_ticks;
    uint32_t batch_number;
    uint16_t site_count;
    uint16_t object_count;
    bool counts_cycles;
    volatile bool is_busy;
    volatile bool is_retired;
    /// Retired, or with no flusher to send its records later.
    volatile bool needs_attention;
    /// Any thread may set this to zero, to make the next record begin another batch.
    _Atomic uint32_t capacity;
    struct KnownObject objects[KNOWN_OBJECTS];
    struct KnownSite sites[1 << SITE_BITS];

    /// Null while the batch is `own_batch`.
    struct Slot* slot;
    struct Cursor* next_of_thread;
    struct Cursor* next_of_process;
    atomic_bool has_thread;
    /// Odd while `own_batch` is being emptied.
    _Atomic uint32_t revision;
    /// What has been sent of `own_batch`: the revision above the count of records.
    _Atomic uint64_t sent;
    struct Batch own_batch;
};

/// Every cursor that this process has made. They are reused, and never freed.
extern struct Cursor* _Atomic all_cursors __attribute__((visibility("hidden")));

/// Between these two, the thread may call the C library and LTTng-UST: no signal or cancellation
/// comes, errno is kept, and calls that those make to the program are not recorded.
struct Shield {
    sigset_t signals;
    int cancellation;
    int saved_errno;
};
void raise_shield(struct Shield* shield);
void lower_shield(const struct Shield* shield);

void prepare_cursors(void);

/// Gives the thread an idle cursor on an empty batch. Fails if the record must be left out.
bool renew_cursor(void);
/// Returns whether the batch has kept the record that came after `extent`.
bool attend_to_cursor(struct Cursor* cursor, Extent extent);

/// Sends what is new in a cursor's own batch, from any thread.
void flush_cursor(struct Cursor* cursor, struct Batch* copy);

/// Ends a record that was not written.
static inline void abandon_record(struct Cursor* cursor)
{
    cursor->is_busy = false;
    if (cursor->is_retired) {
        attend_to_cursor(cursor, 0);
    }
}

/// A record that is being written.
struct Draft {
    struct Cursor* cursor;
    struct Batch* batch;
    /// Of what comes before it.
    Extent extent;
};

static inline char* start_of(struct Draft draft)
{
    return draft.batch->records + extent_size(draft.extent);
}

/// Makes the thread's cursor busy. Fails with no cursor, or with one that must be abandoned because
/// it lacks `room` bytes.
static inline bool try_record(struct Draft* draft, const struct ThreadState* thread, size_t room)
{
    struct Cursor* cursor = thread->cursor;
    if (__builtin_expect(cursor == NULL || cursor->is_busy, 0)) {
        draft->cursor = NULL;
        return false;
    }
    cursor->is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    struct Batch* batch = cursor->batch;
    *draft =
        (struct Draft){cursor, batch, atomic_load_explicit(&batch->written, memory_order_relaxed)};
    return __builtin_expect(cursor == thread->cursor &&
                                extent_size(draft->extent) + room <=
                                    atomic_load_explicit(&cursor->capacity, memory_order_relaxed) &&
                                !atomic_load_explicit(&batch->is_stale, memory_order_relaxed),
                            1);
}

/// The same, with a new batch if need be. Fails if the record must be left out.
static inline bool begin_record(struct Draft* draft, const struct ThreadState* thread, size_t room)
{
    while (!try_record(draft, thread, room)) {
        if (draft->cursor != NULL) {
            abandon_record(draft->cursor);
        }
        if (!renew_cursor()) {
            return false;
        }
    }
    return true;
}

/// Abandons a record that has proved too long, and makes the next begin another batch.
static inline void postpone_record(struct Draft draft)
{
    draft.cursor->capacity = 0;
    abandon_record(draft.cursor);
}

/// Publishes a record. Returns false if the cursor needs attention.
static inline bool publish_record(struct Draft draft, const char* end)
{
    const Extent added = ((Extent)1 << 32) + (Extent)(end - start_of(draft));
    atomic_store_explicit(&draft.batch->written, draft.extent + added, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    draft.cursor->is_busy = false;
    return __builtin_expect(!draft.cursor->needs_attention, 1);
}

/// Publishes a record. Returns false if it must be written again.
static inline bool end_record(struct Draft draft, const char* end)
{
    return publish_record(draft, end) || attend_to_cursor(draft.cursor, draft.extent);
}
