#include "listener.hpp"

#include <array>
#include <random>

#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/error.hpp"
#include "proc.hpp"
#include "wire/shared_memory.h"

namespace babelcall::record {
namespace {

/// SO_PEERPIDFD, which older headers lack.
constexpr int peer_pidfd_option = 77;
/// A program greets as soon as it has connected, so more than these are a stranger's.
constexpr std::size_t most_silent_connections = 512;

} // namespace

void watch(int events, int descriptor, bool once, std::uint64_t tag)
{
    epoll_event event{EPOLLIN | (once ? EPOLLONESHOT : 0U), {.u64 = tag}};
    ::epoll_ctl(events, EPOLL_CTL_ADD, descriptor, &event);
}

Listener::Listener(const std::filesystem::path& path, int events) : path_{path}, events_{events}
{
    for (std::random_device random; secret_.size() < SECRET_SIZE;) {
        secret_ += fmt::format("{:08x}", random());
    }
    listen(false);
    listen(true);
    if (sockets_.empty()) {
        base::throw_system_error("listen at", path_);
    }
}

void Listener::listen(bool is_abstract)
{
    sockaddr_un address{AF_UNIX};
    path_.copy(address.sun_path + (is_abstract ? 1 : 0), sizeof address.sun_path - 2);
    const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path_.size() + 1);
    io::Descriptor socket{::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
    if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), size) != 0 ||
        ::listen(socket.get(), SOMAXCONN) != 0) {
        return;
    }
    if (!is_abstract) {
        // A program may have changed its user.
        ::chmod(path_.c_str(), DEFFILEMODE);
    }
    watch(events_, socket.get());
    sockets_.push_back(std::move(socket));
}

std::string Listener::invitation(unsigned flags) const
{
    const auto filters = proc::status_numbers(::getpid(), "Seccomp_filters");
    return fmt::format("{}:{}:{}:{}:{}", flags, ::geteuid(), filters.empty() ? 0 : filters[0],
                       secret_, path_);
}

bool Listener::receive(int connection, std::vector<Greeting>& greetings) const
{
    std::string secret(SECRET_SIZE, '\0');
    iovec part{secret.data(), secret.size()};
    std::array<int, 2> files{-1, -1};
    alignas(cmsghdr) char control[CMSG_LEN(sizeof files)];
    msghdr message{.msg_iov = &part,
                   .msg_iovlen = 1,
                   .msg_control = control,
                   .msg_controllen = sizeof control};
    if (::recvmsg(connection, &message, MSG_CMSG_CLOEXEC) < 0) {
        return errno != EAGAIN;
    }
    if (const cmsghdr* const header = CMSG_FIRSTHDR(&message);
        header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS) {
        std::memcpy(files.data(), CMSG_DATA(header),
                    std::min<std::size_t>(header->cmsg_len - CMSG_LEN(0), sizeof files));
    }
    Greeting greeting{.memory = io::Descriptor{files[0]}, .program = io::Descriptor{files[1]}};
    ucred peer{};
    socklen_t size = sizeof peer;
    if (secret == secret_ && ::getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0) {
        greeting.pid = peer.pid;
        int pidfd = -1;
        size = sizeof pidfd;
        ::getsockopt(connection, SOL_SOCKET, peer_pidfd_option, &pidfd, &size);
        greeting.pidfd = io::Descriptor{pidfd};
        greetings.push_back(std::move(greeting));
    }
    return true;
}

std::vector<Greeting> Listener::take_greetings()
{
    std::vector<Greeting> greetings;
    std::erase_if(silent_connections_,
                  [&](const io::Descriptor& each) { return receive(each.get(), greetings); });
    for (const io::Descriptor& socket : sockets_) {
        for (int count = 0; count < SOMAXCONN; ++count) {
            io::Descriptor connection{
                ::accept4(socket.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)};
            if (!connection) {
                break;
            }
            if (!receive(connection.get(), greetings)) {
                if (silent_connections_.size() == most_silent_connections) {
                    silent_connections_.erase(silent_connections_.begin());
                }
                watch(events_, connection.get());
                silent_connections_.push_back(std::move(connection));
            }
        }
    }
    return greetings;
}

} // namespace babelcall::record
