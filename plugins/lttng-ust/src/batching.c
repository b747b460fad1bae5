// Defines `babelcall:batch`, and starts and ends batching. Constructors and destructors have a
// known order only within one file, and these must lie inside LTTng-UST's.
#include "define_probes.h"

#include "batch_tracepoint.h"
#include "cursor.h"
#include "flusher.h"
#include "switches.h"

#include <babelcall/detail/abi.h>

#include <errno.h>

__attribute__((constructor)) static void begin_batching(void)
{
    const int saved_errno = errno;
    attach_spool();
    prepare_flusher();
    prepare_cursors();
    if (batches_are_wanted()) {
        show_batches_to_older_programs();
    }
    errno = saved_errno;
}

__attribute__((destructor)) static void end_batching(void)
{
    stop_flusher();
}

void babelcall_prepare_for_functions(void)
{
    if (spool == NULL && batches_are_wanted()) {
        struct Shield shield;
        raise_shield(&shield);
        start_flusher();
        lower_shield(&shield);
    }
}
