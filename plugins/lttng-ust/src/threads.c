#include "threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void nap(void)
{
    int cancellation = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    nanosleep(&(struct timespec){.tv_nsec = 1000000000 / NAPS_PER_SECOND}, NULL);
    pthread_setcancelstate(cancellation, NULL);
}

void read_proc_file(const char* path, char* text, size_t size)
{
    text[0] = '\0';
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        const ssize_t count = read(file, text, size - 1);
        text[count > 0 ? count : 0] = '\0';
        // liblttng-ust-fd's close() would refuse a number that was once LTTng-UST's.
        syscall(SYS_close, file);
    }
}

/// A thread's status begins `TID (NAME) STATE`.
static bool is_busy_with_name(pid_t thread, const char* ending)
{
    char path[48];
    snprintf(path, sizeof(path), "/proc/self/task/%d/stat", (int)thread);
    char status[64];
    read_proc_file(path, status, sizeof(status));
    const char* name_end = strrchr(status, ')');
    const size_t size = strlen(ending);
    return name_end != NULL && (size_t)(name_end - status) >= size &&
           memcmp(name_end - size, ending, size) == 0 && name_end[2] != 'S';
}

bool thread_is_busy(pid_t thread)
{
    return is_busy_with_name(thread, "");
}

static bool any_lttng_thread_is_busy(void)
{
    DIR* threads = opendir("/proc/self/task");
    if (threads == NULL) {
        return false;
    }
    bool busy = false;
    for (const struct dirent* entry = NULL; !busy && (entry = readdir(threads)) != NULL;) {
        const pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        busy = thread > 0 && thread != syscall(SYS_gettid) && is_busy_with_name(thread, "-ust");
    }
    closedir(threads);
    return busy;
}

void await_idle_lttng_threads(void)
{
    // One look is not enough, since a thread may sleep on a lock that another is about to release.
    for (int naps = 0, idle_looks = 0; naps < NAPS_PER_SECOND && idle_looks < 2;) {
        ++idle_looks;
        if (any_lttng_thread_is_busy()) {
            idle_looks = 0;
            nap();
            ++naps;
        }
    }
}
