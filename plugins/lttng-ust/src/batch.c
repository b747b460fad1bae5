#include "batch.h"

#include "batch_tracepoint.h"

#include <string.h>

static size_t bounded_size(Extent extent)
{
    // Any traced process can write to the spool.
    return extent_size(extent) < BATCH_CAPACITY ? extent_size(extent) : BATCH_CAPACITY;
}

void seal_batch(struct Batch* batch)
{
    batch->sealed = batch->written | (Extent)1 << 63;
}

void copy_batch(struct Batch* copy, const struct Batch* batch, Extent extent)
{
    copy->written = extent;
    copy->header = batch->header;
    memcpy(copy->records, batch->records, bounded_size(extent));
}

void send_batch(struct Batch* batch)
{
    const Extent extent = batch_extent(batch);
    batch->records[bounded_size(extent)] = '\0';
    batch->header.thread_name[sizeof(batch->header.thread_name) - 1] = '\0';
    lttng_ust_tracepoint(babelcall, batch, batch, extent_count(extent),
                         read_moment(batch->header.counts_cycles));
}
