#include "mark_records.h"

#include "encoding.h"
#include "identity.h"
#include "objects.h"
#include "signature.h"
#include "text.h"

enum {
    /// Its size has one digit.
    SHORT_TEXT = 31,
    /// A record with two such texts fits an empty batch.
    MOST_TEXT_BYTES = 7000,
    /// For all of a record and its definition but long texts.
    MARK_ROOM = (8 + MOST_ARGUMENTS) * MOST_DIGITS + BABELCALL_VALUE_SIZE + MAX_CHARACTERS,
};

/// What a BabelcallCall holds.
struct __attribute__((may_alias)) BatchedCall {
    uint64_t open;
    const char* function;
    size_t function_size;
    uint64_t writer;
    /// Among that writer's records.
    uint64_t number;
    unsigned site;
};

_Static_assert(sizeof(struct BatchedCall) <= sizeof(struct BabelcallCall),
               "The ABI fixes the size");

struct Mark {
    const char* function;
    size_t function_size;
    /// Null if the values are text.
    const char* format;
};

/// The addresses alone may prove nothing: a name may be in a buffer, or in a library that is
/// replaced.
static inline bool site_has_text(struct Draft draft, const struct KnownSite* site, struct Mark mark)
{
    if (site->is_constant && site->name_size == mark.function_size) {
        return true;
    }
    const char* name = draft.batch->records + site->name_offset;
    // A format's size has two digits.
    const char* format = name + site->name_size + 2;
    return site->name_offset != 0 && site->name_size == mark.function_size &&
           memcmp(name, mark.function, mark.function_size) == 0 &&
           (mark.format == NULL || (strncmp(format, mark.format, site->format_size) == 0 &&
                                    mark.format[site->format_size] == '\0'));
}

/// Null if a reader could not apply the format.
__attribute__((noinline)) static char* define_mark(char* end, struct Cursor* cursor,
                                                   struct KnownSite* site, const char* function,
                                                   size_t function_size, const char* format)
{
    uint32_t signature = 0;
    if (format != NULL && !find_signature(format, &signature)) {
        return NULL;
    }
    end = put_definition(end, format != NULL ? DEFINE_FORMATTED_MARK : DEFINE_MARK);
    // A name's size has two digits too.
    char* name = end + 2;
    const size_t size = babelcall_copy_value(name, function, function_size);
    end = put_number(end, size) + size;
    *site = (struct KnownSite){{(uintptr_t)function, (uintptr_t)format},
                               cursor->batch_number,
                               cursor->site_count++,
                               (uint16_t)(name - cursor->batch->records),
                               (uint16_t)size,
                               (uint16_t)(format != NULL ? strlen(format) : 0),
                               size == function_size && is_constant(function) &&
                                   (format == NULL || is_constant(format)),
                               signature};
    return format != NULL ? put_text(end, format, site->format_size) : end;
}

/// Defines it if need be, and sets `end` to where the record goes, or as define_mark() does.
static inline const struct KnownSite* site_of(struct Draft draft, struct Mark mark, char** end)
{
    const uintptr_t keys[] = {(uintptr_t)mark.function, (uintptr_t)mark.format};
    struct KnownSite* site = place_of_site(draft.cursor, keys[0], keys[1]);
    *end = start_of(draft);
    if (__builtin_expect(!site_is(draft.cursor, site, keys[0], keys[1]) ||
                             !site_has_text(draft, site, mark),
                         0)) {
        *end =
            define_mark(*end, draft.cursor, site, mark.function, mark.function_size, mark.format);
    }
    return site;
}

static inline uint64_t number_of(struct Draft draft)
{
    return draft.batch->header.first_record + extent_count(draft.extent);
}

static inline char* put_entry(char* end, struct Draft draft, struct BabelcallCall* call,
                              struct Mark mark, unsigned site)
{
    *(struct BatchedCall*)call = (struct BatchedCall){process_generation() | CALL_IS_BATCHED,
                                                      mark.function,
                                                      mark.function_size,
                                                      draft.batch->header.writer,
                                                      number_of(draft),
                                                      site};
    return put_record(end, draft.cursor, RECORD_ENTRY, site,
                      read_ticks(draft.cursor->counts_cycles));
}

__attribute__((noinline)) static char* put_long_string(char* end, const struct Batch* batch,
                                                       const char* string)
{
    size_t size = strnlen(string, MOST_TEXT_BYTES);
    while (size > 0 && (string[size] & 0xc0) == 0x80) {
        --size;
    }
    const size_t used = (size_t)(end - batch->records);
    return used + size + 2 * MOST_DIGITS + SHORT_TEXT <= BATCH_CAPACITY
               ? put_text(end, string, size)
               : NULL;
}

/// Null if the batch has no room. A short string has just been written byte by byte, and reading it
/// in any other way stalls.
static inline char* put_string(char* end, const struct Batch* batch, const char* string)
{
    for (size_t size = 0; size <= SHORT_TEXT; ++size) {
        if (string[size] == '\0') {
            *end = (char)('0' + size);
            return end + 1 + size;
        }
        end[size + 1] = string[size];
    }
    return put_long_string(end, batch, string);
}

/// Returns whether the record is done.
static inline bool end_or_postpone(struct Draft draft, const char* end)
{
    if (end == NULL) {
        postpone_record(draft);
    }
    return end != NULL && end_record(draft, end);
}

void batch_entry(const struct ThreadState* thread, struct BabelcallCall* call, const char* function,
                 size_t function_size, const char* args, const char* kwargs)
{
    const struct Mark mark = {function, function_size, NULL};
    for (struct Draft draft; begin_record(&draft, thread, MARK_ROOM);) {
        char* end = NULL;
        const unsigned site = site_of(draft, mark, &end)->index;
        end = put_string(put_entry(end, draft, call, mark, site), draft.batch, args);
        if (end_or_postpone(draft, end != NULL ? put_string(end, draft.batch, kwargs) : NULL)) {
            return;
        }
    }
}

static inline uint64_t take_number(enum ArgumentType type, va_list* arguments)
{
    if (type == ARGUMENT_INT) {
        return fold_sign(va_arg(*arguments, int));
    }
    return type == ARGUMENT_UNSIGNED        ? va_arg(*arguments, unsigned)
           : type == ARGUMENT_LONG          ? fold_sign((int64_t)va_arg(*arguments, long))
           : type == ARGUMENT_UNSIGNED_LONG ? (uint64_t)va_arg(*arguments, unsigned long)
           : type == ARGUMENT_LONG_LONG     ? fold_sign(va_arg(*arguments, long long))
           : type == ARGUMENT_POINTER       ? (uintptr_t)va_arg(*arguments, const void*)
                                            : va_arg(*arguments, unsigned long long);
}

bool batch_formatted_entry(const struct ThreadState* thread, struct BabelcallCall* call,
                           const char* function, size_t function_size, const char* format,
                           va_list* arguments)
{
    const struct Mark mark = {function, function_size, format};
    struct Draft draft;
    if (!begin_record(&draft, thread, MARK_ROOM)) {
        return false;
    }
    char* end = NULL;
    const struct KnownSite* site = site_of(draft, mark, &end);
    if (end == NULL) {
        abandon_record(draft.cursor);
        return false;
    }
    end = put_entry(end, draft, call, mark, site->index);
    for (uint32_t types = site->signature; types != 0; types >>= ARGUMENT_BITS) {
        end = put_number(end, take_number(types % (1 << ARGUMENT_BITS), arguments));
    }
    return end_record(draft, end);
}

void batch_exit(const struct ThreadState* thread, const struct BabelcallCall* call,
                enum BabelcallOutcome outcome, const char* value)
{
    const struct BatchedCall* entry = (const struct BatchedCall*)call;
    for (struct Draft draft; begin_record(&draft, thread, MARK_ROOM);) {
        const uint64_t ticks = read_ticks(draft.cursor->counts_cycles);
        // A coroutine may have moved to another thread.
        const bool has_moved = entry->writer != draft.batch->header.writer;
        char* end = start_of(draft);
        unsigned site = entry->site;
        if (__builtin_expect(has_moved || entry->number < draft.batch->header.first_record, 0)) {
            site =
                site_of(draft, (struct Mark){entry->function, entry->function_size}, &end)->index;
        }
        end =
            put_record(end, draft.cursor, has_moved ? RECORD_MOVED_EXIT : RECORD_EXIT, site, ticks);
        end = has_moved ? put_number(put_number(end, entry->writer), entry->number)
                        : put_number(end, number_of(draft) - entry->number);
        *end++ = (char)('0' + (outcome == BABELCALL_RAISED));
        if (end_or_postpone(draft, put_string(end, draft.batch, value))) {
            return;
        }
    }
}
