// Writes marked and wrapped calls into batches.
#pragma once

#include "thread_state.h"

#include <babelcall/detail/abi.h>

#include <stdarg.h>
#include <stdbool.h>

/// Set in `open` while a call's entry is in a batch. The rest is the process's generation.
#define CALL_IS_BATCHED (UINT64_C(1) << 63)

void batch_entry(const struct ThreadState* thread, struct BabelcallCall* call, const char* function,
                 size_t function_size, const char* args, const char* kwargs);

/// Records the arguments as numbers, for a reader to format. Fails unless the format has nothing
/// but integers and pointers, and gives text that would need no cleaning or cutting. It may also
/// fail if a signal interrupts it, since it has then used up the arguments.
bool batch_formatted_entry(const struct ThreadState* thread, struct BabelcallCall* call,
                           const char* function, size_t function_size, const char* format,
                           va_list* arguments);

void batch_exit(const struct ThreadState* thread, const struct BabelcallCall* call,
                enum BabelcallOutcome outcome, const char* value);
