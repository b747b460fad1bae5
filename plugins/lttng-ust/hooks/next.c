#include "hooks/next.h"

#include "process/libraries.h"

#include <dlfcn.h>
#include <errno.h>

struct NextDefinitions next_definitions;

struct FoundDefinition {
    const struct RuntimeFunction* function;
    const void* caller;
    unsigned generation;
    void* definition;
};

enum { REMEMBERED = 16 };

static _Thread_local struct FoundDefinition remembered[REMEMBERED];
static _Thread_local unsigned remembered_count;
static unsigned generation;

/// A failed search must leave the program no error to find.
static void* search(void* scope, const char* name)
{
    void* definition = dlsym(scope, name);
    if (definition == NULL) {
        dlerror();
    }
    return definition;
}

void find_next_definitions(void)
{
#define FIND(name) next_definitions.of_##name = search(RTLD_NEXT, #name);
    FOR_EACH_HOOKED_NAME(FIND)
#undef FIND
}

void find_runtime_function(struct RuntimeFunction* function)
{
    // A search that fails calls malloc(), which the program may not have set up yet.
    if (library_is_needed(function->libraries[0]) || library_is_needed(function->libraries[1])) {
        function->definition = search(RTLD_NEXT, function->name);
    }
}

/// Searches a library that is loaded, and those that it needs.
static void* search_library(const char* path, const char* name)
{
    void* library = NEXT(dlopen)(path, RTLD_LAZY | RTLD_NOLOAD);
    if (library == NULL) {
        dlerror();
        return NULL;
    }
    void* definition = search(library, name);
    NEXT(dlclose)(library);
    return definition;
}

static void* search_library_at(const void* address, const char* name)
{
    Dl_info object;
    return address != NULL && dladdr(address, &object) != 0 ? search_library(object.dli_fname, name)
                                                            : NULL;
}

static void* search_for_caller(const struct RuntimeFunction* function, const void* caller)
{
    void* definition = search(RTLD_NEXT, function->name);
    // If the caller is linked with libbabelcall-ust, a search for the name itself leads back here.
    if (definition == NULL) {
        definition =
            search_library_at(search_library_at(caller, function->sibling), function->name);
    }
    for (int i = 0; i < 2 && definition == NULL; ++i) {
        definition = search_library(function->libraries[i], function->name);
    }
    return definition;
}

void* next_definition_for(const struct RuntimeFunction* function, const void* caller)
{
    if (function->definition != NULL) {
        return function->definition;
    }
    const unsigned now = __atomic_load_n(&generation, __ATOMIC_RELAXED);
    for (const struct FoundDefinition* each = remembered; each < remembered + REMEMBERED; ++each) {
        if (each->function == function && each->caller == caller && each->generation == now) {
            return each->definition;
        }
    }
    const int saved_errno = errno;
    void* definition = search_for_caller(function, caller);
    remembered[remembered_count++ % REMEMBERED] =
        (struct FoundDefinition){function, caller, now, definition};
    errno = saved_errno;
    return definition;
}

void forget_local_definitions(void)
{
    __atomic_add_fetch(&generation, 1, __ATOMIC_RELAXED);
}
