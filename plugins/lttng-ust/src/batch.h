// The records of one thread on their way to a `babelcall:batch` event, as doc/batches.md has it.
// That thread appends, and another thread or process may send what is there so far.
#pragma once

#include "clock.h"

#include <stdatomic.h>
#include <stddef.h>

enum {
    BATCH_VERSION = 1,
    /// The event fits a sub-buffer of 16 KiB, the smallest that LTTng has by default.
    BATCH_CAPACITY = 15800,
    /// How often records that have not filled a batch are sent.
    FLUSH_PERIOD_NS = 40000000,
};

struct BatchHeader {
    uint32_t pid;
    uint32_t tid;
    uint64_t program;
    uint64_t writer;
    uint64_t first_record;
    struct Moment begin;
    bool counts_cycles;
    char thread_name[32];
};

/// How much of a batch is written: its records' count above their size, so that one store sets
/// both.
typedef uint64_t Extent;

static inline uint32_t extent_size(Extent extent)
{
    return (uint32_t)extent;
}

static inline uint32_t extent_count(Extent extent)
{
    return (uint16_t)(extent >> 32);
}

struct Batch {
    _Alignas(64) _Atomic Extent written;
    /// Unless zero, this is the batch's last extent, whatever `written` becomes.
    _Atomic Extent sealed;
    /// Asks the thread to begin another batch with its next record.
    atomic_bool is_stale;
    struct BatchHeader header;
    char records[BATCH_CAPACITY + 1];
};

static inline Extent batch_extent(const struct Batch* batch)
{
    const Extent written = batch->written;
    const Extent sealed = batch->sealed;
    return sealed != 0 ? sealed : written;
}

void seal_batch(struct Batch* batch);

/// Copies as much as `extent` says, from a batch that may be growing.
void copy_batch(struct Batch* copy, const struct Batch* batch, Extent extent);

/// Emits the event. Nothing else may be writing to the batch.
void send_batch(struct Batch* batch);
