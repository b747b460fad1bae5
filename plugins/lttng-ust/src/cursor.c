#include "cursor.h"

#include "flusher.h"
#include "identity.h"
#include "signal_handler.h"

#include <babelcall/detail/abi.h>

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/// With more retired cursors than this, handlers have been jumping out of what they interrupted.
enum { MOST_RETIRED = 8 };

struct Writer {
    /// Zero before its first batch.
    uint64_t id;
    uint32_t pid;
    uint32_t tid;
    /// In the batches that have ended.
    uint64_t records;
    bool uses_spool;
    bool shares_pids;
    volatile bool is_shielded;
    /// A cursor stays with its thread, since interrupted code may be about to look at it.
    struct Cursor* cursors;
};

struct Cursor* _Atomic all_cursors;

static _Thread_local struct Writer this_writer;
static uint64_t program;
static pthread_key_t thread_end;
static atomic_bool is_prepared;

void raise_shield(struct Shield* shield)
{
    shield->saved_errno = errno;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &shield->signals);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &shield->cancellation);
    this_writer.is_shielded = true;
}

void lower_shield(const struct Shield* shield)
{
    this_writer.is_shielded = false;
    pthread_setcancelstate(shield->cancellation, NULL);
    pthread_sigmask(SIG_SETMASK, &shield->signals, NULL);
    errno = shield->saved_errno;
}

static uint64_t sent_mark(uint32_t revision, Extent extent)
{
    return (uint64_t)revision << 32 | extent_count(extent);
}

void flush_cursor(struct Cursor* cursor, struct Batch* copy)
{
    const uint32_t revision = cursor->revision;
    const Extent extent = batch_extent(&cursor->own_batch);
    if (revision % 2 != 0 || extent_count(extent) == 0 ||
        cursor->sent == sent_mark(revision, extent)) {
        return;
    }
    copy_batch(copy, &cursor->own_batch, extent);
    atomic_thread_fence(memory_order_acquire);
    // Otherwise its thread has sent it meanwhile.
    if (cursor->revision == revision) {
        send_batch(copy);
        // Only now, or that thread's next batch could overtake this one.
        cursor->sent = sent_mark(revision, extent);
        cursor->own_batch.is_stale = true;
    }
}

/// Passes the batch on, and leaves it as it is.
static void finish_batch(struct Cursor* cursor, enum SlotState state)
{
    const Extent extent = batch_extent(cursor->batch);
    this_writer.records += extent_count(extent);
    if (cursor->slot != NULL) {
        set_slot_state(cursor->slot, state);
    } else if (extent_count(extent) > 0 && cursor->sent != sent_mark(cursor->revision, extent)) {
        send_batch(cursor->batch);
        cursor->sent = sent_mark(cursor->revision, extent);
    }
}

static void reset_own_batch(struct Cursor* cursor, const struct BatchHeader* header)
{
    cursor->revision |= 1;
    cursor->own_batch.header = *header;
    cursor->own_batch.written = 0;
    cursor->own_batch.sealed = 0;
    cursor->own_batch.is_stale = false;
    ++cursor->revision;
    cursor->batch = &cursor->own_batch;
    cursor->slot = NULL;
}

static void start_batch(struct Cursor* cursor)
{
    struct Writer* writer = &this_writer;
    cursor->capacity = BATCH_CAPACITY;
    cursor->counts_cycles = cycle_counter_is_reliable();
    struct BatchHeader header = {
        writer->pid,          writer->tid,     program,
        writer->id,           writer->records, read_moment(cursor->counts_cycles),
        cursor->counts_cycles};
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    babelcall_copy_text(header.thread_name, sizeof(header.thread_name), name, strlen(name));

    cursor->slot = writer->uses_spool ? claim_slot(&header, writer->shares_pids) : NULL;
    if (cursor->slot != NULL) {
        cursor->batch = &cursor->slot->batch;
    } else {
        reset_own_batch(cursor, &header);
    }
    cursor->needs_attention = cursor->slot == NULL && !start_flusher();
    cursor->latest_ticks = header.begin.ticks;
    cursor->site_count = 0;
    cursor->object_count = 0;
    if (++cursor->batch_number == 0) {
        memset(cursor->sites, 0, sizeof(cursor->sites));
        cursor->batch_number = 1;
    }
}

static void make_spare(struct Cursor* cursor)
{
    reset_own_batch(cursor, &(struct BatchHeader){0});
    cursor->is_busy = false;
    cursor->is_retired = false;
    cursor->needs_attention = false;
}

static void release_retired(struct Cursor* cursor)
{
    if (cursor->slot != NULL) {
        set_slot_state(cursor->slot, SLOT_FINISHED);
    }
    make_spare(cursor);
}

static struct Cursor* take_cursor_of_process(void)
{
    for (struct Cursor* each = all_cursors; each != NULL; each = each->next_of_process) {
        if (!each->has_thread && !atomic_exchange(&each->has_thread, true)) {
            return each;
        }
    }
    struct Cursor* cursor =
        mmap(NULL, sizeof(*cursor), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (cursor == MAP_FAILED) {
        return NULL;
    }
    cursor->has_thread = true;
    cursor->batch = &cursor->own_batch;
    cursor->next_of_process = all_cursors;
    while (!atomic_compare_exchange_weak(&all_cursors, &cursor->next_of_process, cursor)) {
    }
    return cursor;
}

static struct Cursor* take_cursor(void)
{
    struct Writer* writer = &this_writer;
    for (struct Cursor* each = writer->cursors; each != NULL; each = each->next_of_thread) {
        if (!each->is_retired) {
            return each;
        }
    }
    struct Cursor* cursor = take_cursor_of_process();
    if (cursor != NULL) {
        cursor->next_of_thread = writer->cursors;
        writer->cursors = cursor;
        pthread_setspecific(thread_end, cursor);
    }
    return cursor;
}

static void release_abandoned_cursors(void)
{
    int retired = 0;
    for (struct Cursor* each = this_writer.cursors; each != NULL; each = each->next_of_thread) {
        retired += each->is_retired;
    }
    if (retired > MOST_RETIRED && !in_signal_handler()) {
        for (struct Cursor* each = this_writer.cursors; each != NULL; each = each->next_of_thread) {
            if (each->is_retired) {
                release_retired(each);
            }
        }
    }
}

static void start_writer(struct Writer* writer)
{
    writer->id = draw_random_number() | 1;
    writer->pid = (uint32_t)getpid();
    writer->tid = (uint32_t)syscall(SYS_gettid);
    writer->uses_spool = spool_takes_another_thread();
    writer->shares_pids =
        writer->uses_spool && spool->pid_namespace != 0 && spool->pid_namespace == pid_namespace();
}

bool renew_cursor(void)
{
    if (this_writer.is_shielded || !is_prepared) {
        return false;
    }
    struct Shield shield;
    raise_shield(&shield);
    if (this_writer.id == 0) {
        start_writer(&this_writer);
    }
    struct Cursor* cursor = thread_state.cursor;
    // Should the steps below call the program, its records find no cursor.
    thread_state.cursor = NULL;
    if (cursor != NULL && cursor->is_busy) {
        seal_batch(cursor->batch);
        finish_batch(cursor, SLOT_SEALED);
        cursor->is_retired = true;
        cursor->needs_attention = true;
        cursor = NULL;
    } else if (cursor != NULL) {
        finish_batch(cursor, SLOT_FINISHED);
    }
    release_abandoned_cursors();
    cursor = cursor != NULL ? cursor : take_cursor();
    if (cursor != NULL) {
        start_batch(cursor);
    }
    thread_state.cursor = cursor;
    lower_shield(&shield);
    return cursor != NULL;
}

bool attend_to_cursor(struct Cursor* cursor, Extent extent)
{
    struct Shield shield;
    raise_shield(&shield);
    const bool is_retired = cursor->is_retired;
    const bool is_kept = !is_retired || extent_count(cursor->batch->sealed) > extent_count(extent);
    if (is_retired) {
        release_retired(cursor);
    }
    lower_shield(&shield);
    if (!is_retired) {
        renew_cursor();
    }
    return is_kept;
}

// A later destructor's calls take a cursor again, and so come back here.
static void end_thread(void* unused)
{
    (void)unused;
    struct Shield shield;
    raise_shield(&shield);
    struct Cursor* current = thread_state.cursor;
    thread_state.cursor = NULL;
    if (current != NULL) {
        finish_batch(current, SLOT_FINISHED);
        make_spare(current);
    }
    while (this_writer.cursors != NULL) {
        struct Cursor* cursor = this_writer.cursors;
        this_writer.cursors = cursor->next_of_thread;
        release_retired(cursor);
        cursor->has_thread = false;
    }
    lower_shield(&shield);
}

/// The parent sends what it has written, and keeps its slots.
static void forget_parents_batches(void)
{
    for (struct Cursor* each = all_cursors; each != NULL; each = each->next_of_process) {
        if (each->has_thread) {
            make_spare(each);
            each->has_thread = false;
        }
    }
    thread_state.cursor = NULL;
    this_writer = (struct Writer){.is_shielded = this_writer.is_shielded};
    program = read_lttng_clock();
}

void prepare_cursors(void)
{
    program = read_lttng_clock();
    is_prepared = pthread_key_create(&thread_end, end_thread) == 0 &&
                  pthread_atfork(NULL, NULL, forget_parents_batches) == 0;
}
