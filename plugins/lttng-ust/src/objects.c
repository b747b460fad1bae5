#include "objects.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static uintptr_t round_up(uintptr_t size, uintptr_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static const ElfW(Phdr) * program_segments(void)
{
    return (const ElfW(Phdr)*)getauxval(AT_PHDR); // NOLINT(performance-no-int-to-ptr)
}

static const char* find_header(const void* address, const struct link_map** map)
{
#ifdef DLFO_STRUCT_HAS_EH_DBASE
    struct dl_find_object found;
    if (_dl_find_object((void*)address, &found) != 0) {
        return NULL;
    }
    *map = found.dlfo_link_map;
    // Of a program with gaps between its segments, it gives only the one that holds the address.
    const char* segments = (const char*)program_segments();
    return (*map)->l_prev == NULL && (*map)->l_name[0] == '\0'
               ? segments - (uintptr_t)segments % getauxval(AT_PAGESZ)
               : found.dlfo_map_start;
#else
    // Before glibc 2.35 this takes the loader's lock.
    Dl_info found;
    return dladdr1(address, &found, (void**)map, RTLD_DL_LINKMAP) != 0 ? found.dli_fbase : NULL;
#endif
}

static void find_build_id(const char* notes, const ElfW(Phdr) * segment, struct Object* object)
{
    const uintptr_t unit = segment->p_align == 8 ? 8 : 4;
    for (uintptr_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr)* note = (const ElfW(Nhdr)*)(notes + offset);
        const uintptr_t content = round_up(offset + sizeof(*note) + note->n_namesz, unit);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
            content + note->n_descsz <= segment->p_memsz && memcmp(note + 1, "GNU", 4) == 0) {
            object->build_id = (const unsigned char*)notes + content;
            object->build_id_size = note->n_descsz;
        }
        offset = round_up(content + note->n_descsz, unit);
    }
}

bool find_object(const void* address, struct Object* object)
{
    const struct link_map* map = NULL;
    const char* start = find_header(address, &map);
    if (start == NULL || memcmp(start, ELFMAG, SELFMAG) != 0) {
        return false;
    }
    const ElfW(Ehdr)* header = (const ElfW(Ehdr)*)start;
    const ElfW(Phdr)* segments = (const ElfW(Phdr)*)(start + header->e_phoff);
    const bool is_relocated = map->l_addr != 0;
    *object = (struct Object){.start = is_relocated ? map->l_addr : (uintptr_t)start,
                              .is_relocated = is_relocated,
                              .name = map->l_name};
    for (const ElfW(Phdr)* each = segments; each != segments + header->e_phnum; ++each) {
        const uintptr_t place = map->l_addr + each->p_vaddr;
        if (each->p_type == PT_NOTE) {
            find_build_id(start + (place - (uintptr_t)start), each, object);
        } else if (each->p_type == PT_LOAD) {
            object->size = place + each->p_memsz - object->start;
            if (object->head_end == 0) {
                object->head_end = round_up(place + each->p_filesz, getauxval(AT_PAGESZ));
            }
        }
    }
    return (uintptr_t)address - object->start < object->size;
}

static char* write_hexadecimal(char* end, uint64_t number)
{
    for (int shift = (63 - __builtin_clzll(number | 1)) / 4 * 4; shift >= 0; shift -= 4) {
        *end++ = "0123456789abcdef"[number >> shift & 0xf];
    }
    return end;
}

size_t write_object_path(char* path, size_t capacity, const struct Object* object)
{
    ssize_t size = -1;
    if (object->name[0] != '/') {
        // The program may have changed its directory since.
        char link[64];
        char* end = write_hexadecimal(stpcpy(link, "/proc/self/map_files/"), object->start);
        *end++ = '-';
        *write_hexadecimal(end, object->head_end) = '\0';
        size = readlink(link, path, capacity);
    }
    if (size < 0 && object->name[0] == '\0') {
        size = readlink("/proc/self/exe", path, capacity);
    }
    if (size < 0) {
        size = (ssize_t)strnlen(object->name, capacity);
        memcpy(path, object->name, (size_t)size);
    }
    return (size_t)size;
}

bool is_constant(const void* address)
{
    const ElfW(Phdr)* segments = program_segments();
    const size_t count = getauxval(AT_PHNUM);
    for (size_t i = 0; i < count; ++i) {
        if (segments[i].p_type == PT_LOAD && (segments[i].p_flags & PF_W) == 0 &&
            (uintptr_t)address - _r_debug.r_map->l_addr - segments[i].p_vaddr <
                segments[i].p_memsz) {
            return true;
        }
    }
    return false;
}
