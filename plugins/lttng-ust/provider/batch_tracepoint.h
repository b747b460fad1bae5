// LTTng-UST includes this file several times, so it cannot use #pragma once.
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER babelcall

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "provider/batch_tracepoint.h"

#if !defined(BABELCALL_BATCH_TRACEPOINT_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BABELCALL_BATCH_TRACEPOINT_H

#include "wire/batch_sender.h"

#include <lttng/tracepoint.h>

// clang-format off
LTTNG_UST_TRACEPOINT_EVENT(babelcall, batch,
    LTTNG_UST_TP_ARGS(const struct BatchFields*, given),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint8_t, version, given->version)
        lttng_ust_field_integer(uint32_t, pid, given->pid)
        lttng_ust_field_integer(uint32_t, tid, given->tid)
        lttng_ust_field_string(thread_name, given->thread_name)
        lttng_ust_field_integer(uint64_t, program, given->program)
        lttng_ust_field_integer_hex(uint64_t, writer, given->writer)
        lttng_ust_field_integer(uint64_t, first_record, given->first_record)
        lttng_ust_field_integer(uint32_t, record_count, given->record_count)
        lttng_ust_field_integer(uint64_t, begin_clock, given->begin)
        lttng_ust_field_integer(uint64_t, end_clock, given->end)
        lttng_ust_field_string(records, given->records)))
// clang-format on

#endif

#include <lttng/tracepoint-event.h>
