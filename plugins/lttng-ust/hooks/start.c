// Starts the recording of a program. The library is linked with `-z initfirst`, so that this runs
// before any other constructor, even the C library's. So getenv() does not work yet.
#include "hooks/hooks.h"
#include "hooks/next.h"
#include "process/libraries.h"
#include "writer/thread_writer.h"

#include <errno.h>
#include <gnu/libc-version.h>

#pragma weak gnu_get_libc_version

__attribute__((constructor)) static void start(int count, char** arguments, char** environment)
{
    (void)count;
    const int saved_errno = errno;
    find_next_definitions();
    prepare_exception_hooks();
    // Other C libraries pass no arguments here. The hooks then only pass their calls on.
    if (gnu_get_libc_version != NULL) {
        prepare_function_hooks();
        prepare_jump_hooks();
        const int flags =
            connect_to_recorder(arguments, environment, library_is_needed(PROVIDER_SONAME));
        if (flags >= 0) {
            prepare_frame_hooks();
            start_recording((unsigned)flags);
        }
        if (is_recording && (flags & RECORDER_WANTS_PYTHON) != 0) {
            prepare_python_hooks();
        }
        if (flags >= 0 && (flags & RECORDER_WANTS_EVENTS) != 0) {
            prepare_lttng_for_forks();
        }
    }
    errno = saved_errno;
}
