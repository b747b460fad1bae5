// Makes the tracepoint header that follows it define its probes and its tracepoints.
#pragma once

#include <lttng/ust-events.h>
#include <lttng/ust-ringbuffer-context.h>
#include <lttng/ust-version.h>

// LTTng-UST's probes copy a string byte by byte, in case another thread changes it after it was
// measured. Ours belong to the calling thread, so they go as blocks, which gives the same bytes.
// That redefines an internal of its headers, so a version whose source has not been checked for
// this keeps the stock copy.
#if LTTNG_UST_MAJOR_VERSION == 2 && LTTNG_UST_MINOR_VERSION <= 16
#define OPERATION_HAS_TYPE(name, ...)                                                              \
    __builtin_types_compatible_p(__typeof__(((struct lttng_ust_channel_buffer_ops*)0)->name),      \
                                 void (*)(struct lttng_ust_ring_buffer_ctx*, __VA_ARGS__))
_Static_assert(OPERATION_HAS_TYPE(event_strcpy, const char*, size_t) &&
                   OPERATION_HAS_TYPE(event_write, const void*, size_t, size_t),
               "This LTTng-UST writes strings in another way, so event_strcpy cannot be redefined");
#define event_strcpy(context, string, size) event_write(context, string, size, 1)
#endif

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
