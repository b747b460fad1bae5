// The writer's headers are C11, with atomics that C++ cannot read.
#pragma once

#include <stdbool.h>

#include "wire/shared_memory.h"

#ifdef __cplusplus
extern "C" {
#endif

void record_into(struct SharedMemory* memory, uint32_t chunks);
bool write_text(uint64_t number, const char* text);
/// As a signal handler would that interrupts another record.
void write_text_within_record(const char* text);

#ifdef __cplusplus
}
#endif
