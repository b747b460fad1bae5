// LTTng-UST includes this file several times, so it cannot use #pragma once.
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER babelcall

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "batch_tracepoint.h"

#if !defined(BABELCALL_BATCH_TRACEPOINT_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BABELCALL_BATCH_TRACEPOINT_H

#include "batch.h"

#include <lttng/tracepoint.h>

#define BATCH_TRACEPOINT lttng_ust_tracepoint_babelcall___batch

// clang-format off
LTTNG_UST_TRACEPOINT_EVENT(babelcall, batch,
    LTTNG_UST_TP_ARGS(const struct Batch*, content, uint32_t, count, struct Moment, end),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint8_t, version, BATCH_VERSION)
        lttng_ust_field_integer(uint32_t, pid, content->header.pid)
        lttng_ust_field_integer(uint32_t, tid, content->header.tid)
        lttng_ust_field_string(thread_name, content->header.thread_name)
        lttng_ust_field_integer(uint64_t, program, content->header.program)
        lttng_ust_field_integer_hex(uint64_t, writer, content->header.writer)
        lttng_ust_field_integer(uint64_t, first_record, content->header.first_record)
        lttng_ust_field_integer(uint32_t, record_count, count)
        lttng_ust_field_integer(uint64_t, begin_ticks, content->header.begin.ticks)
        lttng_ust_field_integer(uint64_t, begin_clock, content->header.begin.clock)
        lttng_ust_field_integer(uint64_t, end_ticks, end.ticks)
        lttng_ust_field_integer(uint64_t, end_clock, end.clock)
        lttng_ust_field_string(records, content->records)))
// clang-format on

#endif

#include <lttng/tracepoint-event.h>
