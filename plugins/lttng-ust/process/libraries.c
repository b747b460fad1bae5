#include "process/libraries.h"

#include <link.h>
#include <string.h>

struct Search {
    /// DT_NEEDED or DT_SONAME.
    int tag;
    const char* name;
};

static int search_object(struct dl_phdr_info* object, size_t size, void* data)
{
    (void)size;
    const struct Search* search = data;
    ElfW(Addr) dynamic = 0;
    for (int i = 0; i < object->dlpi_phnum; ++i) {
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC) {
            dynamic = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
        }
    }
    // NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as numbers.
    const ElfW(Dyn)* entries = (const ElfW(Dyn)*)dynamic;
    ElfW(Addr) strings = 0;
    for (const ElfW(Dyn)* each = entries; each != NULL && each->d_tag != DT_NULL; ++each) {
        strings = each->d_tag == DT_STRTAB ? each->d_un.d_ptr : strings;
    }
    // The loader relocates this entry only where the table is writable.
    strings += strings < object->dlpi_addr ? object->dlpi_addr : 0;
    for (const ElfW(Dyn)* each = entries; each != NULL && each->d_tag != DT_NULL; ++each) {
        if (each->d_tag == search->tag &&
            strcmp((const char*)(strings + each->d_un.d_val), search->name) == 0) {
            return 1;
        }
    }
    // NOLINTEND(performance-no-int-to-ptr)
    return 0;
}

bool library_is_needed(const char* soname)
{
    return dl_iterate_phdr(search_object, &(struct Search){DT_NEEDED, soname}) != 0;
}

bool lttng_hears_of_forks(void)
{
    return dl_iterate_phdr(search_object, &(struct Search){DT_SONAME, "liblttng-ust-fork.so.1"}) !=
           0;
}
