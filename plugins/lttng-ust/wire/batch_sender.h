// How babelcall-record gives its batches to LTTng. It loads this module only for --lttng, since
// loading LTTng-UST starts threads and waits for a session daemon.
#pragma once

#include <stdbool.h>
#include <stdint.h>

/// The fields of a `babelcall:batch` event.
struct BatchFields {
    uint8_t version;
    uint32_t pid;
    uint32_t tid;
    const char* thread_name;
    uint64_t program;
    uint64_t writer;
    uint64_t first_record;
    uint32_t record_count;
    /// On the monotonic clock, which is LTTng's.
    uint64_t begin;
    uint64_t end;
    const char* records;
};

struct BatchSender {
    /// Whether any session wants batches now.
    bool (*is_wanted)(void);
    void (*send)(const struct BatchFields* fields);
};

#define BATCH_SENDER_SYMBOL "babelcall_batch_sender"
