// Under babelcall-record, threads write their batches in memory that they share with
// babelcall-collect, which sends them. So what a process has written outlives it, and it cannot die
// halfway through a batch's event, which would block LTTng's buffer.
#pragma once

#include "batch.h"

enum { SPOOL_SLOTS = 2048 };

/// Changes with the layout.
#define SPOOL_MAGIC UINT64_C(0x62636c6c73706c01)

enum SlotState {
    SLOT_FREE,
    /// Its header is being written.
    SLOT_CLAIMED,
    SLOT_GROWING,
    /// It is complete, but an interrupted thread may yet write past its end.
    SLOT_SEALED,
    SLOT_FINISHED,
};

struct Slot {
    struct Batch batch;
    /// Orders the batches of a thread.
    uint64_t ticket;
    /// Whether the header's pid means the same process to the collector.
    bool shares_pids;
};

struct Spool {
    uint64_t magic;
    uint64_t pid_namespace;
    _Atomic uint64_t tickets;
    /// Nothing collects any more.
    atomic_bool is_closed;
    _Alignas(64) _Atomic uint8_t states[SPOOL_SLOTS];
    struct Slot slots[SPOOL_SLOTS];
};

/// Null unless BABELCALL_SPOOL names one.
extern struct Spool* spool __attribute__((visibility("hidden")));

void attach_spool(void);

/// Zero if unknown.
uint64_t pid_namespace(void);

/// Whether another thread may write there. Each holds a slot, and some must stay to take turns.
bool spool_takes_another_thread(void);

/// Waits for a free slot, and starts a batch in it. Null if the spool has closed.
struct Slot* claim_slot(const struct BatchHeader* header, bool shares_pids);
void set_slot_state(const struct Slot* slot, enum SlotState state);
