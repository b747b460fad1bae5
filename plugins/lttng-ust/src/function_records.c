// Writes the calls of code built with -finstrument-functions into batches.
#include "batch_tracepoint.h"
#include "encoding.h"
#include "objects.h"
#include "switches.h"
#include "thread_state.h"

#include <babelcall/detail/abi.h>

#include <limits.h>

enum {
    FUNCTION_ROOM = 6 * MOST_DIGITS,
    MOST_BUILD_ID_BYTES = 64,
    OBJECT_ROOM = 7 * MOST_DIGITS + PATH_MAX + 2 * MOST_BUILD_ID_BYTES,
};

static char* put_object(char* end, const struct Object* object)
{
    end = put_definition(end, DEFINE_OBJECT);
    end =
        put_number(put_number(put_number(end, object->start), object->size), object->is_relocated);
    // A signal handler's stack may have no room for a path.
    char* path = end + MOST_DIGITS;
    const size_t path_size = write_object_path(path, PATH_MAX, object);
    end = put_number(end, path_size);
    end = (char*)memmove(end, path, path_size) + path_size;

    const size_t id_size = object->build_id_size <= MOST_BUILD_ID_BYTES ? object->build_id_size : 0;
    end = put_number(end, 2 * id_size);
    for (size_t i = 0; i < id_size; ++i) {
        *end++ = "0123456789abcdef"[object->build_id[i] >> 4];
        *end++ = "0123456789abcdef"[object->build_id[i] & 0xf];
    }
    return end;
}

/// Objects count from 1. Zero if the batch has not defined it lately.
static unsigned known_object(const struct Cursor* cursor, uintptr_t address)
{
    const unsigned count = cursor->object_count;
    for (unsigned number = count; number > 0 && count - number < KNOWN_OBJECTS; --number) {
        const struct KnownObject* object = &cursor->objects[number % KNOWN_OBJECTS];
        if (address - object->start < object->size) {
            return number;
        }
    }
    return 0;
}

/// Null if the batch has no room for the function's object.
__attribute__((noinline)) static char* define_function(char* end, struct Cursor* cursor,
                                                       struct KnownSite* site, const void* function,
                                                       uintptr_t call_site)
{
    const uintptr_t address = (uintptr_t)function;
    if (known_object(cursor, address) == 0) {
        if (end - cursor->batch->records > BATCH_CAPACITY - OBJECT_ROOM - FUNCTION_ROOM) {
            return NULL;
        }
        struct Shield shield;
        raise_shield(&shield);
        struct Object object;
        if (find_object(function, &object)) {
            end = put_object(end, &object);
            cursor->objects[++cursor->object_count % KNOWN_OBJECTS] =
                (struct KnownObject){object.start, object.size};
        }
        lower_shield(&shield);
    }
    const unsigned object = known_object(cursor, address);
    end = put_number(put_definition(end, DEFINE_FUNCTION), object);
    end = put_number(end,
                     address - (object != 0 ? cursor->objects[object % KNOWN_OBJECTS].start : 0));
    *site = (struct KnownSite){{address, call_site}, cursor->batch_number, cursor->site_count++};
    return put_number(end, fold_sign((intptr_t)(call_site - address)));
}

__attribute__((noinline)) static bool record_in_any_case(const void* function, uintptr_t call_site,
                                                         enum RecordKind kind, void** cache)
{
    // A child's registration may change what is wanted.
    struct ThreadState* thread = recording_thread();
    if (!batches_are_wanted()) {
        return false;
    }
    for (struct Draft draft; thread != NULL && begin_record(&draft, thread, FUNCTION_ROOM);) {
        *cache = thread;
        struct Cursor* cursor = draft.cursor;
        char* end = start_of(draft);
        struct KnownSite* site = place_of_site(cursor, (uintptr_t)function, call_site);
        if (!site_is(cursor, site, (uintptr_t)function, call_site)) {
            end = define_function(end, cursor, site, function, call_site);
        }
        if (end == NULL) {
            postpone_record(draft);
        } else if (end_record(draft, put_record(end, cursor, kind, site->index,
                                                read_ticks(cursor->counts_cycles)))) {
            break;
        }
    }
    return true;
}

__attribute__((noinline)) static bool abandon_and_record(const void* function, uintptr_t call_site,
                                                         enum RecordKind kind, void** cache,
                                                         struct Cursor* cursor)
{
    if (cursor != NULL) {
        abandon_record(cursor);
    }
    return record_in_any_case(function, call_site, kind, cache);
}

__attribute__((noinline)) static bool attend_and_record(const void* function, uintptr_t call_site,
                                                        enum RecordKind kind, void** cache,
                                                        struct Cursor* cursor, Extent extent)
{
    return attend_to_cursor(cursor, extent) || record_in_any_case(function, call_site, kind, cache);
}

// The usual case makes no call, and so saves few registers.
bool babelcall_batch_function(const void* function, const void* call_site, bool is_exit,
                              void** cache)
{
    const uintptr_t caller = (uintptr_t)call_site;
    const enum RecordKind kind = is_exit ? RECORD_EXIT : RECORD_ENTRY;
    const struct ThreadState* thread = *cache;
    if (__builtin_expect(thread == NULL || thread->is_muted ||
                             CMM_LOAD_SHARED(BATCH_TRACEPOINT.state) == 0,
                         0)) {
        return record_in_any_case(function, caller, kind, cache);
    }
    struct Draft draft;
    if (!try_record(&draft, thread, FUNCTION_ROOM)) {
        return abandon_and_record(function, caller, kind, cache, draft.cursor);
    }
    struct Cursor* cursor = draft.cursor;
    const struct KnownSite* site = place_of_site(cursor, (uintptr_t)function, caller);
    if (__builtin_expect(
            !site_is(cursor, site, (uintptr_t)function, caller) || !cursor->counts_cycles, 0)) {
        return abandon_and_record(function, caller, kind, cache, cursor);
    }
    return publish_record(
               draft, put_record(start_of(draft), cursor, kind, site->index, read_ticks(true))) ||
           attend_and_record(function, caller, kind, cache, cursor, draft.extent);
}

void babelcall_forget_functions(void)
{
    for (struct Cursor* each = all_cursors; each != NULL; each = each->next_of_process) {
        each->capacity = 0;
    }
}
