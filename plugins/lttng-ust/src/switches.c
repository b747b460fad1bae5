#include "switches.h"

#include "batch_tracepoint.h"
#include "tracepoints.h"

#include <babelcall/detail/abi.h>

#define ENTRY lttng_ust_tracepoint_ouroboros___call_entry
#define EXIT lttng_ust_tracepoint_ouroboros___call_exit

const volatile int* const babelcall_event_switches[2] = {&ENTRY.state, &EXIT.state};
const volatile int* const babelcall_batch_switch = &BATCH_TRACEPOINT.state;

static bool has_probes(const struct lttng_ust_tracepoint* tracepoint)
{
    return CMM_LOAD_SHARED(tracepoint->probes) != NULL;
}

bool events_are_wanted(void)
{
    return has_probes(&ENTRY) || has_probes(&EXIT);
}

void show_batches_to_older_programs(void)
{
    // LTTng-UST may set the flag at the same time, so look again after each store.
    for (int wanted = 0;
         (wanted = batches_are_wanted() || has_probes(&EXIT)) != CMM_LOAD_SHARED(EXIT.state);) {
        CMM_STORE_SHARED(EXIT.state, wanted);
        atomic_thread_fence(memory_order_seq_cst);
    }
}

void force_switches_on(void)
{
    CMM_STORE_SHARED(ENTRY.state, 1);
}

void force_switches_off(void)
{
    CMM_STORE_SHARED(ENTRY.state, 0);
    CMM_STORE_SHARED(EXIT.state, spool != NULL);
    CMM_STORE_SHARED(BATCH_TRACEPOINT.state, 0);
}

void restore_switches(void)
{
    CMM_STORE_SHARED(ENTRY.state, has_probes(&ENTRY));
}

static void ignore_entry(void* data, const char* call_id, const char* thread, const char* function,
                         const char* args, const char* kwargs, int32_t cpu)
{
    (void)data, (void)call_id, (void)thread, (void)function, (void)args, (void)kwargs, (void)cpu;
}

void hold_switches_on(void)
{
    lttng_ust_tracepoint_provider_register(ENTRY.provider_name, ENTRY.event_name,
                                           (void (*)(void))ignore_entry, NULL, ENTRY.signature);
}

void release_switches(void)
{
    lttng_ust_tracepoint_provider_unregister(ENTRY.provider_name, ENTRY.event_name,
                                             (void (*)(void))ignore_entry, NULL);
}
