// Tells the recorder which program or library holds a function. All of it is async-signal-safe.
#pragma once

#include "wire/shared_memory.h"

#include <stdbool.h>

enum { PAGE_BITS = 12, KNOWN_PAGES = 4096 };

#pragma GCC visibility push(hidden)

/// The code address of the last byte of some pages that were called lately.
extern uint64_t known_pages[KNOWN_PAGES];

/// Adds an address's object to the shared memory if need be. Returns its code address.
uint64_t find_code_address(const void* address);

/// The same, where the program may have instrumented code in place of the C library's.
uint64_t find_code_address_quietly(const void* address);
/// The same for a variable, which may be in memory that is about to be unmapped.
uint64_t find_data_address(const void* address);

/// Another library may take the addresses of one that is unloaded between these two.
void begin_unloading(void);
void end_unloading(void);

#pragma GCC visibility pop

/// The same as find_code_address() if the page is known, and otherwise zero.
static inline uint64_t known_code_address(const void* address)
{
    const uint64_t offsets = (1 << PAGE_BITS) - 1;
    const uint64_t wanted = (uintptr_t)address;
    const uint64_t page =
        __atomic_load_n(&known_pages[(wanted >> PAGE_BITS) % KNOWN_PAGES], __ATOMIC_RELAXED);
    const uint64_t code_address = page & (wanted | ~offsets);
    return (code_address ^ wanted) << (64 - ADDRESS_BITS) == 0 ? code_address : 0;
}
