// The two events. LTTng-UST includes this file several times, so it cannot use #pragma once.
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER ouroboros

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "provider/tracepoints.h"

#if !defined(BABELCALL_TRACEPOINTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BABELCALL_TRACEPOINTS_H

#include <babelcall/detail/abi.h>
#include <lttng/tracepoint.h>

// clang-format off
LTTNG_UST_TRACEPOINT_ENUM(ouroboros, outcome,
    LTTNG_UST_TP_ENUM_VALUES(
        lttng_ust_field_enum_value("returned", BABELCALL_RETURNED)
        lttng_ust_field_enum_value("raised", BABELCALL_RAISED)))

LTTNG_UST_TRACEPOINT_EVENT(ouroboros, call_entry,
    LTTNG_UST_TP_ARGS(const char*, call_id, const char*, thread, const char*, function,
                      const char*, args, const char*, kwargs, int32_t, cpu),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_string(call_id, call_id)
        lttng_ust_field_string(thread, thread)
        lttng_ust_field_string(function, function)
        lttng_ust_field_string(args, args)
        lttng_ust_field_string(kwargs, kwargs)
        lttng_ust_field_integer(int32_t, cpu, cpu)))

LTTNG_UST_TRACEPOINT_EVENT(ouroboros, call_exit,
    LTTNG_UST_TP_ARGS(const char*, call_id, const char*, thread, const char*, function,
                      const char*, value, uint8_t, outcome, uint64_t, duration_ns),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_string(call_id, call_id)
        lttng_ust_field_string(thread, thread)
        lttng_ust_field_string(function, function)
        lttng_ust_field_string(value, value)
        lttng_ust_field_enum(ouroboros, outcome, uint8_t, outcome, outcome)
        lttng_ust_field_integer(uint64_t, duration_ns, duration_ns)))
// clang-format on

#endif

#include <lttng/tracepoint-event.h>
