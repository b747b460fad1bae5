#include "process/thread_census.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/// A thread that has gone gives an empty text.
static void read_status(const char* thread, char* text, size_t capacity)
{
    char path[320];
    snprintf(path, sizeof(path), "/proc/self/task/%s/status", thread);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t size = file < 0 ? 0 : read(file, text, capacity - 1);
    text[size > 0 ? size : 0] = '\0';
    if (file >= 0) {
        close(file);
    }
}

/// Since glibc 2.38, strtoull() has a symbol that musl lacks, and musl must be able to load this.
static unsigned long long read_mask(const char* digits)
{
    static const char all[] = "0123456789abcdef";
    unsigned long long mask = 0;
    for (const char* found = NULL; *digits != '\0' && (found = strchr(all, *digits)) != NULL;
         ++digits) {
        mask = mask << 4 | (unsigned long long)(found - all);
    }
    return mask;
}

/// LTTng-UST names its threads after the program, with `-ust`, and blocks their signals. The name
/// alone would also fit every thread of a program that is called so.
static bool is_lttngs(const char* status)
{
    const char* name_end = strchr(status, '\n');
    const char* mask = strstr(status, "\nSigBlk:");
    const unsigned long long some_signals = 1U << (SIGTERM - 1) | 1U << (SIGSEGV - 1);
    return name_end != NULL && name_end - status > 4 && memcmp(name_end - 4, "-ust", 4) == 0 &&
           mask != NULL && (read_mask(mask + strlen("\nSigBlk:\t")) & some_signals) == some_signals;
}

struct ThreadCensus take_thread_census(void)
{
    struct ThreadCensus census = {0};
    // /proc may count ids in another namespace than gettid() does.
    char own_path[48] = "";
    DIR* threads = readlink("/proc/thread-self", own_path, sizeof(own_path) - 1) > 0
                       ? opendir("/proc/self/task")
                       : NULL;
    if (threads == NULL) {
        return census;
    }
    census.is_known = true;
    const char* own_id = strrchr(own_path, '/') + 1;
    for (const struct dirent* entry = NULL; (entry = readdir(threads)) != NULL;) {
        if (entry->d_name[0] == '.' || strcmp(entry->d_name, own_id) == 0) {
            continue;
        }
        char status[4096];
        read_status(entry->d_name, status, sizeof(status));
        if (is_lttngs(status)) {
            census.busy_of_lttng += strstr(status, "\nState:\tS") == NULL;
        } else {
            census.of_program += strstr(status, "\nState:\tZ") == NULL;
        }
    }
    closedir(threads);
    return census;
}
