// LTTng-UST's probes copy a string byte by byte, in case another thread changes it after it was
// measured. Ours belong to the calling thread, so they go as blocks, which gives the same bytes.
#define event_strcpy(context, string, size) event_write(context, string, size, 1)

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tracepoints.h"

// The flags that lttng_ust_tracepoint_enabled() reads.
const volatile int* const babelcall_event_switches[2] = {
    &lttng_ust_tracepoint_ouroboros___call_entry.state,
    &lttng_ust_tracepoint_ouroboros___call_exit.state,
};
