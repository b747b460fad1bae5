// The provider's two tracepoints with constant payloads of the same size: LTTng's share of a call.
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "provider/tracepoints.h"

#include "add.h"

#include <stdio.h>
#include <unistd.h>

static const char call_id[] = "23192bfc-8625-453d-bd48-1af02ceec638";
static char thread[24];

__attribute__((constructor)) static void name_thread(void)
{
    snprintf(thread, sizeof(thread), "%d.%d", (int)getpid(), (int)getpid());
}

int add(int a, int b)
{
    lttng_ust_tracepoint(ouroboros, call_entry, call_id, thread, "add", "1000, 42", "", 0);
    const int sum = a + b;
    lttng_ust_tracepoint(ouroboros, call_exit, call_id, thread, "add", "1042", 0, 50);
    return sum;
}
