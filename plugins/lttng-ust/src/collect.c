// babelcall-collect makes a spool, links to it from the path that it is given, and sends the
// batches in it to LTTng until SIGTERM. babelcall-record runs it.
#include "define_probes.h"

#include "batch_tracepoint.h"
#include "spool.h"

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

/// The spool holds what the busiest thread writes in fifty of these.
enum { POLL_PERIOD_NS = 4000000 };

/// How many records of each slot have been sent.
static uint32_t sent[SPOOL_SLOTS];

struct Found {
    int index;
    enum SlotState state;
    uint64_t ticket;
};

static int by_ticket(const void* left, const void* right)
{
    const uint64_t first = ((const struct Found*)left)->ticket;
    const uint64_t second = ((const struct Found*)right)->ticket;
    return (first > second) - (first < second);
}

/// Lists the slots in use, oldest first. None is listed before its thread's earlier ones are whole.
static size_t find_slots(struct Found* found)
{
    const uint64_t tickets = spool->tickets;
    size_t count = 0;
    for (int index = 0; index < SPOOL_SLOTS; ++index) {
        const enum SlotState state = spool->states[index];
        if (state >= SLOT_GROWING && spool->slots[index].ticket < tickets) {
            found[count++] = (struct Found){index, state, spool->slots[index].ticket};
        }
    }
    qsort(found, count, sizeof(*found), by_ticket);
    return count;
}

static bool has_lost_its_process(const struct Slot* slot)
{
    return slot->shares_pids && kill((pid_t)slot->batch.header.pid, 0) != 0 && errno == ESRCH;
}

static void collect_slot(int index)
{
    static struct Batch copy;
    struct Slot* slot = &spool->slots[index];
    const bool is_finished = spool->states[index] == SLOT_FINISHED || has_lost_its_process(slot);
    const Extent extent = batch_extent(&slot->batch);
    if (extent_count(extent) > sent[index]) {
        sent[index] = extent_count(extent);
        slot->batch.is_stale = true;
        copy_batch(&copy, &slot->batch, extent);
        send_batch(&copy);
    }
    if (is_finished) {
        sent[index] = 0;
        set_slot_state(slot, SLOT_FREE);
    }
}

static void collect(bool with_growing)
{
    static struct Found found[SPOOL_SLOTS];
    const size_t count = find_slots(found);
    for (size_t i = 0; i < count; ++i) {
        // After an exec, the old program's last records must come before the new one's first.
        with_growing |= found[i].state != SLOT_GROWING &&
                        spool->slots[found[i].index].batch.header.first_record == 0;
    }
    for (size_t i = 0; i < count; ++i) {
        if (with_growing || found[i].state != SLOT_GROWING) {
            collect_slot(found[i].index);
        }
    }
}

static void create_spool(const char* link)
{
    const int file = memfd_create("babelcall-spool", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, sizeof(*spool)) != 0) {
        err(EXIT_FAILURE, "cannot make the spool");
    }
    spool = mmap(NULL, sizeof(*spool), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (spool == MAP_FAILED) {
        err(EXIT_FAILURE, "cannot map the spool");
    }
    spool->magic = SPOOL_MAGIC;
    spool->pid_namespace = pid_namespace();
    char path[48];
    snprintf(path, sizeof(path), "/proc/%d/fd/%d", (int)getpid(), file);
    if (symlink(path, link) != 0) {
        err(EXIT_FAILURE, "cannot make %s", link);
    }
}

static int64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int main(int argc, char** argv)
{
    if (argc != 2) {
        errx(EXIT_FAILURE, "this is a part of babelcall-record");
    }
    if (!lttng_ust_tracepoint_enabled(babelcall, batch)) {
        errx(EXIT_FAILURE, "no recording wants babelcall:batch");
    }
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    create_spool(argv[1]);

    int64_t flushed_at = monotonic_ns();
    while (sigtimedwait(&stop, NULL, &(struct timespec){.tv_nsec = POLL_PERIOD_NS}) < 0) {
        const int64_t now = monotonic_ns();
        const bool is_due = now - flushed_at >= FLUSH_PERIOD_NS;
        flushed_at = is_due ? now : flushed_at;
        collect(is_due);
    }
    spool->is_closed = true;
    collect(true);
    return EXIT_SUCCESS;
}
