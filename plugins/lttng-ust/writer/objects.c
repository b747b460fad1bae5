#include "writer/objects.h"

#include "writer/thread_writer.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <sys/auxv.h>

// musl has neither, and refuses a library that needs a symbol which it lacks.
#ifdef DLFO_STRUCT_HAS_EH_DBASE
#pragma weak _dl_find_object
#else
#pragma weak dladdr1
#endif

enum { MOST_BUILD_ID_BYTES = 64, HEADER_WORDS = sizeof(struct SharedObject) / sizeof(uint64_t) };

uint64_t known_pages[KNOWN_PAGES];

static unsigned unloadings;

/// The objects that this process has put in the shared memory, or has inherited.
struct ListedObject {
    uint64_t fingerprint;
    uint64_t place;
};
static struct ListedObject listed[1024];
static unsigned listed_count;

struct LoadedObject {
    struct SharedObject shared;
    const char* name;
    /// Of the first segment's mapping.
    uintptr_t head_end;
    const unsigned char* build_id;
    size_t build_id_size;
};

static uintptr_t round_up(uintptr_t size, uintptr_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static bool is_program(const struct link_map* map)
{
    return map->l_prev == NULL && map->l_name[0] == '\0';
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
    const char* segments = (const char*)getauxval(AT_PHDR); // NOLINT(performance-no-int-to-ptr)
    return is_program(*map) ? segments - (uintptr_t)segments % getauxval(AT_PAGESZ)
                            : found.dlfo_map_start;
#else
    // Before glibc 2.35 this takes the loader's lock.
    Dl_info found;
    return dladdr1(address, &found, (void**)map, RTLD_DL_LINKMAP) != 0 ? found.dli_fbase : NULL;
#endif
}

static void find_build_id(const char* notes, const ElfW(Phdr) * segment,
                          struct LoadedObject* object)
{
    const uintptr_t unit = segment->p_align == 8 ? 8 : 4;
    for (uintptr_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr)* note = (const ElfW(Nhdr)*)(notes + offset);
        const uintptr_t content = round_up(offset + sizeof(*note) + note->n_namesz, unit);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
            content + note->n_descsz <= segment->p_memsz && note->n_descsz <= MOST_BUILD_ID_BYTES &&
            skip_start((const char*)(note + 1), "GNU") != NULL) {
            object->build_id = (const unsigned char*)notes + content;
            object->build_id_size = note->n_descsz;
        }
        offset = round_up(content + note->n_descsz, unit);
    }
}

static bool find_object(const void* address, struct LoadedObject* object)
{
    const struct link_map* map = NULL;
    const char* start = find_header(address, &map);
    if (start == NULL || skip_start(start, ELFMAG) == NULL) {
        return false;
    }
    const ElfW(Ehdr)* header = (const ElfW(Ehdr)*)start;
    const ElfW(Phdr)* segments = (const ElfW(Phdr)*)(start + header->e_phoff);
    *object = (struct LoadedObject){.shared = {.start = (uintptr_t)start,
                                               .is_relocated = header->e_type == ET_DYN,
                                               .is_program = is_program(map)},
                                    .name = map->l_name};
    for (const ElfW(Phdr)* each = segments; each != segments + header->e_phnum; ++each) {
        const uintptr_t place = map->l_addr + each->p_vaddr;
        if (each->p_type == PT_NOTE) {
            find_build_id(start + (place - (uintptr_t)start), each, object);
        } else if (each->p_type == PT_LOAD) {
            object->shared.length = place + each->p_memsz - (uintptr_t)start;
            if (object->head_end == 0) {
                object->head_end = round_up(place + each->p_filesz, getauxval(AT_PAGESZ));
            }
        }
    }
    return (uintptr_t)address - (uintptr_t)start < object->shared.length;
}

static char* put_hexadecimal(char* end, uint64_t number, int least_digits)
{
    const int digits = (67 - __builtin_clzll(number | 1)) / 4;
    for (int digit = digits > least_digits ? digits : least_digits; digit-- > 0;) {
        *end++ = "0123456789abcdef"[number >> 4 * digit & 0xf];
    }
    return end;
}

/// The loader's name may be relative to a directory that the program has left, or be one of several
/// links. The kernel's is the one true path.
static size_t put_path(char* path, const struct LoadedObject* object)
{
    long size = -1;
    if (!is_confined) {
        static const char folder[] = "/proc/self/map_files/";
        char link[64];
        char* end = put_text(link, folder, sizeof(folder) - 1) - 1;
        end = put_hexadecimal(end, object->shared.start, 1);
        *end++ = '-';
        *put_hexadecimal(end, object->head_end, 1) = '\0';
        size = SYSTEM_CALL(SYS_readlinkat, AT_FDCWD, link, path, PATH_MAX);
    }
    if (size < 0) {
        size = (long)measure_text(object->name, PATH_MAX);
        put_text(path, object->name, (size_t)size);
    }
    path[size] = '\0';
    return (size_t)size + 1;
}

static size_t words_for(size_t text_bytes)
{
    return HEADER_WORDS + round_up(text_bytes, sizeof(uint64_t)) / sizeof(uint64_t);
}

/// Returns its place among the shared objects, or zero if there is no room.
static uint64_t share_object(const struct LoadedObject* object)
{
    // A signal handler's stack may have no room for a path, so take enough for any and use part.
    const uint64_t most_words = words_for(PATH_MAX + 2 * MOST_BUILD_ID_BYTES + 2);
    uint64_t* used = &shared_memory->object_words_used;
    const uint64_t place = __atomic_fetch_add(used, most_words, __ATOMIC_ACQUIRE);
    if (place > OBJECT_WORDS - most_words) {
        return 0;
    }
    struct SharedObject* shared = (struct SharedObject*)&shared_memory->objects[place];
    *shared = object->shared;
    shared->seen_at = read_clock(CLOCK_REALTIME);
    char* const texts = (char*)(shared + 1);
    char* end = texts + put_path(texts, object);
    for (size_t i = 0; i < object->build_id_size; ++i) {
        end = put_hexadecimal(end, object->build_id[i], 2);
    }
    *end++ = '\0';
    const uint64_t words = words_for((size_t)(end - texts));
    __atomic_store_n(&shared->size, words, __ATOMIC_RELEASE);
    uint64_t expected = place + most_words;
    __atomic_compare_exchange_n(used, &expected, place + words, false, __ATOMIC_RELEASE,
                                __ATOMIC_RELAXED);
    return place;
}

/// FNV-1a. A library without a build id may be rebuilt between two loadings, so each unloading
/// makes it another object.
static uint64_t fingerprint_of(const struct LoadedObject* object, unsigned generation)
{
    const uint64_t prime = 0x100000001b3;
    const bool may_change = object->build_id_size == 0 && !object->shared.is_program;
    uint64_t hash = ((object->shared.start * prime) ^ (may_change ? generation : 0)) * prime;
    for (const char* byte = object->name; *byte != '\0'; ++byte) {
        hash = (hash ^ (unsigned char)*byte) * prime;
    }
    for (size_t i = 0; i < object->build_id_size; ++i) {
        hash = (hash ^ object->build_id[i]) * prime;
    }
    return hash | 1;
}

/// `unloadings` counts those under way in its low bits, and those that have ended above them.
enum { UNLOADING_ENDED = 1 << 12 };

static uint64_t place_of(const struct LoadedObject* object, unsigned generation)
{
    const unsigned capacity = sizeof(listed) / sizeof(*listed);
    const uint64_t fingerprint = fingerprint_of(object, generation);
    const unsigned count = __atomic_load_n(&listed_count, __ATOMIC_RELAXED);
    for (unsigned i = 0; i < count && i < capacity; ++i) {
        if (__atomic_load_n(&listed[i].fingerprint, __ATOMIC_ACQUIRE) == fingerprint) {
            return listed[i].place;
        }
    }
    const uint64_t place = count < capacity ? share_object(object) : 0;
    const unsigned index = place != 0 ? __atomic_fetch_add(&listed_count, 1, __ATOMIC_RELAXED) : 0;
    if (place != 0 && index < capacity) {
        listed[index].place = place;
        __atomic_store_n(&listed[index].fingerprint, fingerprint, __ATOMIC_RELEASE);
    }
    return place;
}

uint64_t find_data_address(const void* address)
{
    const unsigned generation = __atomic_load_n(&unloadings, __ATOMIC_ACQUIRE) / UNLOADING_ENDED;
    struct LoadedObject object;
    const uint64_t place = find_object(address, &object) ? place_of(&object, generation) : 0;
    return place << ADDRESS_BITS | ((uintptr_t)address & ((UINT64_C(1) << ADDRESS_BITS) - 1));
}

uint64_t find_code_address(const void* address)
{
    const uint64_t known = known_code_address(address);
    if (known != 0) {
        return known;
    }
    const unsigned state = __atomic_load_n(&unloadings, __ATOMIC_ACQUIRE);
    const uint64_t code_address = find_data_address(address);
    if (state % UNLOADING_ENDED == 0) {
        __atomic_store_n(&known_pages[(code_address >> PAGE_BITS) % KNOWN_PAGES],
                         code_address | ((1 << PAGE_BITS) - 1), __ATOMIC_RELAXED);
    }
    return code_address;
}

uint64_t find_code_address_quietly(const void* address)
{
    uint64_t code_address = known_code_address(address);
    if (code_address == 0) {
        struct SignalGuard guard;
        raise_guard(&guard);
        this_thread.is_muted = true;
        code_address = find_code_address(address);
        this_thread.is_muted = false;
        lower_guard(&guard);
    }
    return code_address;
}

void begin_unloading(void)
{
    __atomic_add_fetch(&unloadings, 1, __ATOMIC_SEQ_CST);
    for (int i = 0; i < KNOWN_PAGES; ++i) {
        __atomic_store_n(&known_pages[i], 0, __ATOMIC_RELAXED);
    }
}

void end_unloading(void)
{
    __atomic_add_fetch(&unloadings, UNLOADING_ENDED - 1, __ATOMIC_SEQ_CST);
}
