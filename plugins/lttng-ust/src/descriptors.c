#include "descriptors.h"

#include "threads.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

/// What liblttng-ust-fd calls: it fails on a descriptor of LTTng-UST's, and passes any other on.
int lttng_ust_safe_close_fd(int descriptor, int (*close_other)(int));

/// The placeholders' only mark. Nobody else opens /dev/null in this way.
enum { PLACEHOLDER_FLAGS = O_RDONLY | O_APPEND | O_NONBLOCK };

static int leave_open(int descriptor)
{
    (void)descriptor;
    return 0;
}

/// The kernel's table never shrinks, so this exceeds every number that was in use at the fork.
static int descriptor_table_size(void)
{
    static const char label[] = "\nFDSize:";
    char status[1024];
    read_proc_file("/proc/self/status", status, sizeof(status));
    const char* found = strstr(status, label);
    return found != NULL ? (int)strtol(found + strlen(label), NULL, 10) : FD_SETSIZE;
}

static bool open_placeholder(int descriptor)
{
    int opened = open("/dev/null", PLACEHOLDER_FLAGS | O_CLOEXEC);
    if (opened >= 0 && opened != descriptor) {
        // Unlike dup2(), this cannot replace a file that another thread has just opened.
        const int copy = fcntl(opened, F_DUPFD_CLOEXEC, descriptor);
        syscall(SYS_close, opened);
        opened = copy;
    }
    if (opened >= 0 && opened != descriptor) {
        syscall(SYS_close, opened);
    }
    return opened == descriptor;
}

static bool leads_to_session_daemon(int descriptor)
{
    struct sockaddr_un peer = {0};
    socklen_t size = sizeof(peer) - 1;
    return getpeername(descriptor, (struct sockaddr*)&peer, &size) == 0 &&
           peer.sun_family == AF_UNIX && strstr(peer.sun_path, "lttng-ust-sock") != NULL;
}

enum Use { PLACEHOLDER, DAEMON_SOCKET, PIPE_OR_SHARED_MEMORY, PROGRAMS_FILE, USE_COUNT };

static enum Use reclaim(int descriptor)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0) {
        return open_placeholder(descriptor) ? PLACEHOLDER : PROGRAMS_FILE;
    }
    if (leads_to_session_daemon(descriptor)) {
        return DAEMON_SOCKET;
    }
    // dup2() clears this flag.
    if ((fcntl(descriptor, F_GETFD) & FD_CLOEXEC) == 0) {
        return PROGRAMS_FILE;
    }
    if (S_ISCHR(file.st_mode) &&
        (fcntl(descriptor, F_GETFL) & (PLACEHOLDER_FLAGS | O_ACCMODE)) == PLACEHOLDER_FLAGS) {
        return PLACEHOLDER;
    }
    return S_ISFIFO(file.st_mode) || (S_ISREG(file.st_mode) && file.st_nlink == 0)
               ? PIPE_OR_SHARED_MEMORY
               : PROGRAMS_FILE;
}

bool reclaim_lttng_descriptors(void)
{
    const int table_size = descriptor_table_size();
    int counts[USE_COUNT] = {0};
    for (int descriptor = 0; descriptor < table_size; ++descriptor) {
        if (lttng_ust_safe_close_fd(descriptor, leave_open) != 0) {
            ++counts[reclaim(descriptor)];
        }
    }
    // A pipe does not show whose it is, so it is trusted only if the rest is untouched.
    const bool untouched = counts[PLACEHOLDER] == 0 && counts[DAEMON_SOCKET] > 0;
    return counts[PROGRAMS_FILE] == 0 && (counts[PIPE_OR_SHARED_MEMORY] == 0 || untouched);
}
