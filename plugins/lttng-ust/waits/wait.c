#include "waits/wait.h"

#include "hooks/tail_calls.h"
#include "values/text.h"
#include "writer/objects.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/socket.h>

__attribute__((visibility("hidden"))) extern struct Wrapped __start_babelcall_wrapped[],
    __stop_babelcall_wrapped[];

__attribute__((constructor)) void find_wrapped_definitions(void)
{
    const int saved_errno = errno;
    for (struct Wrapped* each = __start_babelcall_wrapped; each < __stop_babelcall_wrapped;
         ++each) {
        if (each->definition == NULL && (each->definition = dlsym(RTLD_NEXT, each->name)) == NULL) {
            dlerror();
        }
    }
    errno = saved_errno;
}

void describe_number(struct SharedWait* wait, enum WaitSubject subject, int64_t number)
{
    wait->subject = subject;
    wait->numbers[0] = number;
    wait->numbers[1] = 0;
    wait->detail_size = 0;
}

void describe_variable(struct SharedWait* wait, enum WaitSubject subject,
                       const volatile void* variable)
{
    describe_number(wait, subject, (int64_t)find_data_address((const void*)variable));
}

static bool is_all_readable(const void* start, size_t size)
{
    return size >= sizeof(uint64_t) && is_readable(start) &&
           is_readable((const char*)start + size - sizeof(uint64_t));
}

void describe_time(struct SharedWait* wait, const struct timespec* length)
{
    if (is_all_readable(length, sizeof(*length))) {
        describe_number(wait, WAIT_FOR_TIME, length->tv_sec);
        wait->numbers[1] = length->tv_nsec;
    }
}

void describe_socket(struct SharedWait* wait, int descriptor, const void* address, size_t size)
{
    describe_number(wait, WAIT_FOR_SOCKET, descriptor);
    wait->numbers[1] = -1;
    if (size < sizeof(wait->detail) && is_all_readable(address, size)) {
        put_text((char*)wait->detail, address, size);
        wait->detail_size = size;
    }
}

void describe_descriptor(struct SharedWait* wait, int descriptor, int64_t size)
{
    describe_number(wait, WAIT_FOR_FILE, descriptor);
    wait->numbers[1] = size;
    if (is_confined || is_paused() || descriptor < 0) {
        return;
    }
    socklen_t address_size = sizeof(wait->detail);
    long status = SYSTEM_CALL(SYS_getpeername, descriptor, wait->detail, &address_size);
    if (status == -ENOTCONN || (status == 0 && address_size <= sizeof(sa_family_t))) {
        address_size = sizeof(wait->detail);
        status = SYSTEM_CALL(SYS_getsockname, descriptor, wait->detail, &address_size);
    }
    if (status == 0 && address_size > sizeof(sa_family_t) && address_size <= sizeof(wait->detail)) {
        wait->subject = WAIT_FOR_SOCKET;
        wait->detail_size = address_size;
        return;
    }
    static const char folder[] = "/proc/thread-self/fd/";
    char link[48];
    *write_decimal(put_text(link, folder, sizeof(folder) - 1) - 1, (uint64_t)descriptor) = '\0';
    const long path_size =
        SYSTEM_CALL(SYS_readlinkat, AT_FDCWD, link, wait->detail, sizeof(wait->detail));
    wait->detail_size = path_size > 0 ? (uint64_t)path_size : 0;
}

void begin_wait(struct SharedWait* wait, const char* function, const void* call_site,
                uintptr_t callers_stack)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const uint64_t* return_address = (const uint64_t*)callers_stack - 1;
    wait->tail_caller = find_tail_caller(return_address, 0);
    wait->position = (uintptr_t)wait;
    wait->call_site = wait->tail_caller == (uintptr_t)return_address ? 0 : (uintptr_t)call_site;
    put_text(wait->function, function, measure_text(function, sizeof(wait->function) - 1));
    const size_t bytes = offsetof(struct SharedWait, detail) + wait->detail_size;
    write_words(RECORD_WAIT_ENTRY, (const uint64_t*)wait,
                (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t));
}
