#include "process/libraries.h"

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

// musl lacks it, and would refuse the whole library.
#pragma weak dladdr1

/// A sanitizer's strcmp() does not work before the sanitizer has started.
static bool is_same_text(const char* one, const char* other)
{
    for (; *one != '\0' && *one == *other; ++one) {
        ++other;
    }
    return *one == *other;
}

static bool has_entry(const struct link_map* object, int tag, const char* name)
{
    ElfW(Addr) strings = 0;
    for (const ElfW(Dyn)* each = object->l_ld; each != NULL && each->d_tag != DT_NULL; ++each) {
        strings = each->d_tag == DT_STRTAB ? each->d_un.d_ptr : strings;
    }
    // The loader relocates this entry only where the table is writable.
    strings += strings < object->l_addr ? object->l_addr : 0;
    for (const ElfW(Dyn)* each = object->l_ld; each != NULL && each->d_tag != DT_NULL; ++each) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
        if (each->d_tag == tag && is_same_text((const char*)(strings + each->d_un.d_val), name)) {
            return true;
        }
    }
    return false;
}

/// Sanitizers replace dl_iterate_phdr() too, so this follows the loader's list from our own entry.
static bool any_object_has(int tag, const char* name)
{
    static const char ours = 0;
    struct link_map* object = NULL;
    if (dladdr1 == NULL || dladdr1(&ours, &(Dl_info){0}, (void**)&object, RTLD_DL_LINKMAP) == 0) {
        return false;
    }
    while (object->l_prev != NULL) {
        object = object->l_prev;
    }
    while (object != NULL && !has_entry(object, tag, name)) {
        object = object->l_next;
    }
    return object != NULL;
}

bool library_is_needed(const char* soname)
{
    return any_object_has(DT_NEEDED, soname);
}

bool lttng_hears_of_forks(void)
{
    return any_object_has(DT_SONAME, "liblttng-ust-fork.so.1");
}
