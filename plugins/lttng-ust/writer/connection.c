#include "writer/connection.h"

#include "writer/system.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

struct SharedMemory* shared_memory;
uint32_t chunk_count;

/// The parts of RECORDER_VARIABLE.
struct Invitation {
    uint64_t flags;
    uint64_t user;
    uint64_t filters;
    const char* secret;
    const char* socket;
};

/// Also passes the character after the number.
static uint64_t take_number(const char** text)
{
    uint64_t number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text) {
        number = number * 10 + (uint64_t)(**text - '0');
    }
    *text += **text != '\0';
    return number;
}

static bool find_invitation(char** environment, struct Invitation* invitation)
{
    for (; *environment != NULL; ++environment) {
        const char* text = skip_start(*environment, RECORDER_VARIABLE "=");
        if (text != NULL) {
            invitation->flags = take_number(&text);
            invitation->user = take_number(&text);
            invitation->filters = take_number(&text);
            invitation->secret = text;
            const size_t size = measure_text(text, SECRET_SIZE + 1);
            invitation->socket = text + size;
            return size > SECRET_SIZE;
        }
    }
    return false;
}

/// It makes only the system calls that the dynamic loader has just made.
static uint64_t count_seccomp_filters(void)
{
    char status[4096];
    const long file = SYSTEM_CALL(SYS_openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return 0;
    }
    const long size = SYSTEM_CALL(SYS_read, file, status, sizeof(status) - 1);
    SYSTEM_CALL(SYS_close, file);
    status[size > 0 ? size : 0] = '\0';
    for (long i = 0; i < size; ++i) {
        const char* count = skip_start(status + i, "\nSeccomp_filters:\t");
        if (count != NULL) {
            return take_number(&count);
        }
    }
    return 0;
}

/// Returns a negative number on failure. Anyone may take the name once the recorder has gone, so
/// this checks who has it. In a user namespace, the recorder's user has our own number.
static long open_socket(const struct Invitation* invitation, bool is_abstract)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t size = measure_text(invitation->socket, sizeof(address.sun_path) - 2);
    put_text(address.sun_path + is_abstract, invitation->socket, size);
    const long socket =
        SYSTEM_CALL(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC);
    struct ucred peer;
    socklen_t peer_size = sizeof(peer);
    if (socket < 0 ||
        (SYSTEM_CALL(SYS_connect, socket, &address,
                     offsetof(struct sockaddr_un, sun_path) + size + 1) == 0 &&
         SYSTEM_CALL(SYS_getsockopt, socket, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) == 0 &&
         (peer.uid == invitation->user || peer.uid == (uid_t)SYSTEM_CALL(SYS_geteuid)))) {
        return socket;
    }
    SYSTEM_CALL(SYS_close, socket);
    return -1;
}

static uint64_t soft_limit(int resource)
{
    struct rlimit64 limit = {RLIM64_INFINITY, RLIM64_INFINITY};
    SYSTEM_CALL(SYS_prlimit64, 0, resource, NULL, &limit);
    return limit.rlim_cur;
}

/// Growing a file past its limit would kill the process, and the address space is the program's.
static uint32_t affordable_chunks(void)
{
    const uint64_t for_file = soft_limit(RLIMIT_FSIZE);
    const uint64_t for_mapping = soft_limit(RLIMIT_AS) / 32;
    const uint64_t bytes = for_file < for_mapping ? for_file : for_mapping;
    if (bytes < sizeof(struct SharedMemory) + 2 * sizeof(struct Chunk)) {
        return 0;
    }
    const uint64_t count = (bytes - sizeof(struct SharedMemory)) / sizeof(struct Chunk);
    return count < MOST_CHUNKS ? (uint32_t)count : MOST_CHUNKS;
}

static void describe_program(struct SharedMemory* memory, char** arguments, bool has_marks)
{
    memory->magic = SHARED_MEMORY_MAGIC;
    memory->ticks_are_cycles = ticks_are_cycles;
    memory->start_ticks = read_ticks();
    memory->clock_offset = read_clock_offset();
    memory->has_marks = has_marks;
    memory->latest_process = FIRST_PROCESS;
    // A code address with no object has zero there.
    memory->object_words_used = 1;
    SYSTEM_CALL(SYS_prctl, PR_GET_NAME, memory->name);
    const char* limit = memory->command + sizeof(memory->command);
    for (char* end = memory->command; *arguments != NULL && end < limit; ++arguments) {
        if (end > memory->command) {
            end[-1] = ' ';
        }
        end = put_text(end, *arguments, measure_text(*arguments, (size_t)(limit - end) - 1));
    }
}

/// The program's own file goes too. The recorder can then name its functions even if the file is
/// in another root, or is rebuilt at once.
static bool send_memory(long socket, const struct Invitation* invitation, long memory_file)
{
    const long program = SYSTEM_CALL(SYS_openat, AT_FDCWD, "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    struct {
        struct cmsghdr header;
        int files[2];
    } control = {{.cmsg_len = CMSG_LEN((program < 0 ? 1 : 2) * sizeof(int)),
                  .cmsg_level = SOL_SOCKET,
                  .cmsg_type = SCM_RIGHTS},
                 {(int)memory_file, (int)program}};
    struct iovec secret = {(void*)invitation->secret, SECRET_SIZE};
    const struct msghdr message = {.msg_iov = &secret,
                                   .msg_iovlen = 1,
                                   .msg_control = &control,
                                   .msg_controllen = sizeof(control)};
    const bool is_sent = SYSTEM_CALL(SYS_sendmsg, socket, &message, MSG_NOSIGNAL) == SECRET_SIZE;
    if (program >= 0) {
        SYSTEM_CALL(SYS_close, program);
    }
    return is_sent;
}

static struct SharedMemory* map_memory(long file, size_t size)
{
    // Every mapping keeps this lock, so the recorder gets it once the last process has gone.
    if (SYSTEM_CALL(SYS_ftruncate, file, size) != 0 || SYSTEM_CALL(SYS_flock, file, LOCK_EX) != 0 ||
        SYSTEM_CALL(SYS_fcntl, file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
        return NULL;
    }
    void* memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, (int)file, 0);
    if (memory == MAP_FAILED) {
        return NULL;
    }
    SYSTEM_CALL(SYS_madvise, memory, size, MADV_DONTDUMP);
    return memory;
}

int connect_to_recorder(char** arguments, char** environment, bool has_marks)
{
    struct Invitation invitation;
    if (!find_invitation(environment, &invitation)) {
        return -1;
    }
    prepare_system((invitation.flags & RECORDER_READS_CYCLES) != 0);
    // A filter that a parent installed may kill the program for any of the system calls below.
    if (count_seccomp_filters() > invitation.filters || (chunk_count = affordable_chunks()) == 0) {
        return -1;
    }
    // The abstract name is out of reach in another network namespace, and the path in another root.
    long socket = open_socket(&invitation, true);
    socket = socket >= 0 ? socket : open_socket(&invitation, false);
    if (socket < 0) {
        return -1;
    }
    const size_t size = sizeof(struct SharedMemory) + chunk_count * sizeof(struct Chunk);
    const long file = SYSTEM_CALL(SYS_memfd_create, "babelcall", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file >= 0) {
        struct SharedMemory* memory = map_memory(file, size);
        if (memory != NULL) {
            describe_program(memory, arguments, has_marks);
            if (send_memory(socket, &invitation, file)) {
                shared_memory = memory;
            } else {
                munmap(memory, size);
            }
        }
        SYSTEM_CALL(SYS_close, file);
    }
    SYSTEM_CALL(SYS_close, socket);
    return shared_memory != NULL ? (int)invitation.flags : -1;
}
