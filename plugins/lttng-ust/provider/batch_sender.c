#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE

#include "provider/batch_tracepoint.h"

static bool is_wanted(void)
{
    return lttng_ust_tracepoint_enabled(babelcall, batch);
}

static void send_batch(const struct BatchFields* fields)
{
    lttng_ust_tracepoint(babelcall, batch, fields);
}

__attribute__((visibility("default")))
const struct BatchSender babelcall_batch_sender = {is_wanted, send_batch};
