// Call ids and thread tokens.
#pragma once

#include <stdint.h>

struct CallIdentity {
    /// 36 characters, written in three blocks of 16.
    char call_id[48];
    /// `<pid>.<tid>`
    char thread[24];
};

/// Gives a new UUIDv4 and the calling thread's token. Safe in a signal handler.
void identify_call(struct CallIdentity* identity);

/// A number, never zero, that a process does not share with its ancestors.
uint64_t process_generation(void);
