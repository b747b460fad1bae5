// The pieces of a record. doc/batches.md describes them.
#pragma once

#include "cursor.h"

#include <string.h>

enum RecordKind { RECORD_ENTRY, RECORD_EXIT, RECORD_MOVED_EXIT, RECORD_DEFINITION };
enum Definition { DEFINE_OBJECT, DEFINE_FUNCTION, DEFINE_MARK, DEFINE_FORMATTED_MARK };

enum { MOST_DIGITS = 13 };

static inline char* put_number(char* end, uint64_t number)
{
    // Most have one digit or two, and choosing between those costs more than the byte is worth.
    *end++ = (char)('0' + 32 + number % 32);
    for (number /= 32; __builtin_expect(number >= 32, 0); number /= 32) {
        *end++ = (char)('0' + 32 + number % 32);
    }
    *end = (char)('0' + number);
    return end + 1;
}

static inline uint64_t fold_sign(int64_t number)
{
    return (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0);
}

static inline char* put_text(char* end, const char* text, size_t size)
{
    return mempcpy(put_number(end, size), text, size);
}

static inline char* put_definition(char* end, enum Definition definition)
{
    *end = (char)('0' + definition * 4 + RECORD_DEFINITION);
    return end + 1;
}

/// The start of an entry or an exit.
static inline char* put_record(char* end, struct Cursor* cursor, enum RecordKind kind,
                               unsigned site, uint64_t ticks)
{
    // A processor may read its counter out of order.
    const uint64_t earlier = cursor->latest_ticks;
    cursor->latest_ticks = ticks > earlier ? ticks : earlier;
    const uint64_t elapsed = cursor->latest_ticks - earlier;
    return put_number(put_number(end, (uint64_t)site * 4 + kind), elapsed);
}

/// The one place where a site can be. Another that needs it is defined again.
static inline struct KnownSite* place_of_site(struct Cursor* cursor, uintptr_t first,
                                              uintptr_t second)
{
    const uint64_t mixed = ((uint64_t)first * 3 + second) * 0x9e3779b97f4a7c15U;
    return &cursor->sites[mixed >> (64 - SITE_BITS)];
}

static inline bool site_is(const struct Cursor* cursor, const struct KnownSite* site,
                           uintptr_t first, uintptr_t second)
{
    return site->keys[0] == first && site->keys[1] == second &&
           site->batch_number == cursor->batch_number;
}
