#include "spool.h"

#include "threads.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct Spool* spool;

void attach_spool(void)
{
    const char* path = secure_getenv("BABELCALL_SPOOL");
    struct stat status;
    if (path == NULL || stat(path, &status) != 0 || status.st_size != sizeof(struct Spool)) {
        return;
    }
    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0) {
        return;
    }
    struct Spool* mapped = mmap(NULL, sizeof(*mapped), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    syscall(SYS_close, file);
    if (mapped != MAP_FAILED && mapped->magic == SPOOL_MAGIC) {
        madvise(mapped, sizeof(*mapped), MADV_DONTDUMP);
        spool = mapped;
    } else if (mapped != MAP_FAILED) {
        munmap(mapped, sizeof(*mapped));
    }
}

uint64_t pid_namespace(void)
{
    struct stat status;
    return stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
}

static enum SlotState state_of(int index)
{
    return atomic_load_explicit(&spool->states[index], memory_order_relaxed);
}

bool spool_takes_another_thread(void)
{
    if (spool == NULL) {
        return false;
    }
    int held = 0;
    for (int index = 0; index < SPOOL_SLOTS; ++index) {
        held += state_of(index) != SLOT_FREE && state_of(index) != SLOT_FINISHED;
    }
    return held < SPOOL_SLOTS * 3 / 4;
}

/// The lowest, since its pages are the likeliest to be mapped and cached.
static struct Slot* claim_free_slot(void)
{
    for (int index = 0; index < SPOOL_SLOTS; ++index) {
        uint8_t expected = SLOT_FREE;
        if (state_of(index) == SLOT_FREE &&
            atomic_compare_exchange_strong(&spool->states[index], &expected, SLOT_CLAIMED)) {
            return &spool->slots[index];
        }
    }
    return NULL;
}

struct Slot* claim_slot(const struct BatchHeader* header, bool shares_pids)
{
    for (int naps = 0; !spool->is_closed; ++naps) {
        struct Slot* slot = claim_free_slot();
        if (slot != NULL) {
            slot->batch.header = *header;
            slot->batch.written = 0;
            slot->batch.sealed = 0;
            slot->batch.is_stale = false;
            slot->shares_pids = shares_pids;
            slot->ticket = spool->tickets++;
            set_slot_state(slot, SLOT_GROWING);
            return slot;
        }
        if (naps == 10 * NAPS_PER_SECOND) {
            // The collector has died.
            spool->is_closed = true;
        }
        nap();
    }
    return NULL;
}

void set_slot_state(const struct Slot* slot, enum SlotState state)
{
    spool->states[slot - spool->slots] = (uint8_t)state;
}
