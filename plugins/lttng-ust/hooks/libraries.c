// Follows the loading and unloading of libraries.
#include "hooks/next.h"
#include "writer/objects.h"
#include "writer/thread_writer.h"

#include <dlfcn.h>

__attribute__((noinline)) static void note_deep_binding(const char* file)
{
    write_record(RECORD_UNRECORDED, 0, 0, 0,
                 TEXTS("the functions of a library that was loaded with RTLD_DEEPBIND", file));
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.

/// The loader searches the run path of whoever it will return to, so this must end in a jump.
HOOK void* dlopen(const char* file, int mode)
{
    // Such a library finds the C library's empty hooks before ours.
    if ((mode & RTLD_DEEPBIND) != 0 && is_recording_functions) {
        note_deep_binding(file);
    }
    return NEXT(dlopen)(file, mode);
}

HOOK int dlclose(void* library)
{
    begin_unloading();
    const int result = NEXT(dlclose)(library);
    end_unloading();
    forget_local_definitions();
    return result;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
