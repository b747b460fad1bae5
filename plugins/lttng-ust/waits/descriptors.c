// Waits for files and sockets. What is read or written is never looked at.
#include "waits/wait.h"

#include <netdb.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/select.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#define BYTES(size) describe_descriptor(wait, file, (int64_t)(size))
#define FILE_ONLY BYTES(-1)
#define POLLED describe_polled(wait, files, count)

static void describe_polled(struct SharedWait* wait, const struct pollfd* files, nfds_t count)
{
    if (count == 1 && is_readable(files)) {
        describe_descriptor(wait, files->fd, -1);
    }
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
// clang-format off
WRAP(ssize_t, read, (int file, void* data, size_t size), (file, data, size), BYTES(size))
WRAP(ssize_t, pread, (int file, void* data, size_t size, off_t at), (file, data, size, at),
     BYTES(size))
WRAP_AS(pread, ssize_t, pread64, (int file, void* data, size_t size, off64_t at),
     (file, data, size, at), BYTES(size))
WRAP(ssize_t, readv, (int file, const struct iovec* parts, int count), (file, parts, count),
     FILE_ONLY)
WRAP(ssize_t, preadv, (int file, const struct iovec* parts, int count, off_t at),
     (file, parts, count, at), FILE_ONLY)
WRAP_AS(preadv, ssize_t, preadv64, (int file, const struct iovec* parts, int count, off64_t at),
     (file, parts, count, at), FILE_ONLY)
WRAP_AS(preadv2, ssize_t, preadv64v2, (int file, const struct iovec* parts, int count, off64_t at,
     int flags), (file, parts, count, at, flags), FILE_ONLY)
WRAP(ssize_t, preadv2, (int file, const struct iovec* parts, int count, off_t at, int flags),
     (file, parts, count, at, flags), FILE_ONLY)
WRAP(ssize_t, write, (int file, const void* data, size_t size), (file, data, size), BYTES(size))
WRAP(ssize_t, pwrite, (int file, const void* data, size_t size, off_t at), (file, data, size, at),
     BYTES(size))
WRAP_AS(pwrite, ssize_t, pwrite64, (int file, const void* data, size_t size, off64_t at),
     (file, data, size, at), BYTES(size))
WRAP(ssize_t, writev, (int file, const struct iovec* parts, int count), (file, parts, count),
     FILE_ONLY)
WRAP(ssize_t, pwritev, (int file, const struct iovec* parts, int count, off_t at),
     (file, parts, count, at), FILE_ONLY)
WRAP_AS(pwritev, ssize_t, pwritev64, (int file, const struct iovec* parts, int count, off64_t at),
     (file, parts, count, at), FILE_ONLY)
WRAP_AS(pwritev2, ssize_t, pwritev64v2, (int file, const struct iovec* parts, int count,
     off64_t at, int flags), (file, parts, count, at, flags), FILE_ONLY)
WRAP(ssize_t, pwritev2, (int file, const struct iovec* parts, int count, off_t at, int flags),
     (file, parts, count, at, flags), FILE_ONLY)
ssize_t __read_chk(int file, void* data, size_t size, size_t room);
WRAP_AS(read, ssize_t, __read_chk, (int file, void* data, size_t size, size_t room),
     (file, data, size, room), BYTES(size))
ssize_t __pread_chk(int file, void* data, size_t size, off_t at, size_t room);
WRAP_AS(pread, ssize_t, __pread_chk, (int file, void* data, size_t size, off_t at, size_t room),
     (file, data, size, at, room), BYTES(size))
ssize_t __pread64_chk(int file, void* data, size_t size, off64_t at, size_t room);
WRAP_AS(pread, ssize_t, __pread64_chk, (int file, void* data, size_t size, off64_t at,
     size_t room), (file, data, size, at, room), BYTES(size))
WRAP(ssize_t, sendfile, (int file, int source, off_t* at, size_t size), (file, source, at, size),
     BYTES(size))
WRAP_AS(sendfile, ssize_t, sendfile64, (int file, int source, off64_t* at, size_t size),
     (file, source, at, size), BYTES(size))
WRAP(int, fsync, (int file), (file), FILE_ONLY)
WRAP(int, fdatasync, (int file), (file), FILE_ONLY)
WRAP(int, flock, (int file, int operation), (file, operation), FILE_ONLY)

WRAP(ssize_t, recv, (int file, void* data, size_t size, int flags), (file, data, size, flags),
     BYTES(size))
ssize_t __recv_chk(int file, void* data, size_t size, size_t room, int flags);
WRAP_AS(recv, ssize_t, __recv_chk, (int file, void* data, size_t size, size_t room, int flags),
     (file, data, size, room, flags), BYTES(size))
WRAP(ssize_t, recvfrom, (int file, void* data, size_t size, int flags, __SOCKADDR_ARG peer,
     socklen_t* length), (file, data, size, flags, peer, length), BYTES(size))
ssize_t __recvfrom_chk(int file, void* data, size_t size, size_t room, int flags, void* peer,
     socklen_t* length);
WRAP_AS(recvfrom, ssize_t, __recvfrom_chk, (int file, void* data, size_t size, size_t room,
     int flags, void* peer, socklen_t* length), (file, data, size, room, flags, peer, length),
     BYTES(size))
WRAP(ssize_t, recvmsg, (int file, struct msghdr* message, int flags), (file, message, flags),
     FILE_ONLY)
WRAP(int, recvmmsg, (int file, struct mmsghdr* messages, unsigned count, int flags,
     struct timespec* limit), (file, messages, count, flags, limit), FILE_ONLY)
WRAP(ssize_t, send, (int file, const void* data, size_t size, int flags),
     (file, data, size, flags), BYTES(size))
WRAP(ssize_t, sendto, (int file, const void* data, size_t size, int flags,
     __CONST_SOCKADDR_ARG peer, socklen_t length), (file, data, size, flags, peer, length),
     BYTES(size))
WRAP(ssize_t, sendmsg, (int file, const struct msghdr* message, int flags),
     (file, message, flags), FILE_ONLY)
WRAP(int, sendmmsg, (int file, struct mmsghdr* messages, unsigned count, int flags),
     (file, messages, count, flags), FILE_ONLY)
WRAP(int, accept, (int file, __SOCKADDR_ARG peer, socklen_t* length), (file, peer, length),
     FILE_ONLY)
WRAP(int, accept4, (int file, __SOCKADDR_ARG peer, socklen_t* length, int flags),
     (file, peer, length, flags), FILE_ONLY)
WRAP(int, connect, (int file, __CONST_SOCKADDR_ARG peer, socklen_t length), (file, peer, length),
     describe_socket(wait, file, peer.__sockaddr__, length))
WRAP(int, getaddrinfo, (const char* host, const char* service, const struct addrinfo* wishes,
     struct addrinfo** found), (host, service, wishes, found), (void)0)

WRAP(int, poll, (struct pollfd* files, nfds_t count, int limit), (files, count, limit), POLLED)
int __poll_chk(struct pollfd* files, nfds_t count, int limit, size_t room);
WRAP_AS(poll, int, __poll_chk, (struct pollfd* files, nfds_t count, int limit, size_t room),
     (files, count, limit, room), POLLED)
WRAP(int, ppoll, (struct pollfd* files, nfds_t count, const struct timespec* limit,
     const sigset_t* mask), (files, count, limit, mask), POLLED)
int __ppoll_chk(struct pollfd* files, nfds_t count, const struct timespec* limit,
     const sigset_t* mask, size_t room);
WRAP_AS(ppoll, int, __ppoll_chk, (struct pollfd* files, nfds_t count,
     const struct timespec* limit, const sigset_t* mask, size_t room),
     (files, count, limit, mask, room), POLLED)
WRAP(int, select, (int count, fd_set* in, fd_set* out, fd_set* faults, struct timeval* limit),
     (count, in, out, faults, limit), (void)0)
WRAP(int, pselect, (int count, fd_set* in, fd_set* out, fd_set* faults,
     const struct timespec* limit, const sigset_t* mask), (count, in, out, faults, limit, mask),
     (void)0)
WRAP(int, epoll_wait, (int file, struct epoll_event* events, int most, int limit),
     (file, events, most, limit), describe_number(wait, WAIT_FOR_NUMBER, file))
WRAP(int, epoll_pwait, (int file, struct epoll_event* events, int most, int limit,
     const sigset_t* mask), (file, events, most, limit, mask),
     describe_number(wait, WAIT_FOR_NUMBER, file))
WRAP(int, epoll_pwait2, (int file, struct epoll_event* events, int most,
     const struct timespec* limit, const sigset_t* mask), (file, events, most, limit, mask),
     describe_number(wait, WAIT_FOR_NUMBER, file))
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
