#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tracepoints.h"

// The flags that lttng_ust_tracepoint_enabled() reads.
const volatile int* const babelcall_event_switches[2] = {
    &lttng_ust_tracepoint_ouroboros___call_entry.state,
    &lttng_ust_tracepoint_ouroboros___call_exit.state,
};
