#include "io/pipes.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

namespace babelcall::io {
namespace {

/// Lets a writer run ahead while Babeltrace sleeps, and holds a whole compressed block.
constexpr int pipe_capacity = 1 << 20;

/// Closing a FIFO after peeking would kill its writer and drop the data, so it stays open here.
std::map<std::string, Descriptor>& peeked_pipes()
{
    static std::map<std::string, Descriptor> pipes;
    return pipes;
}

std::string waiting_bytes(const Descriptor& pipe)
{
    std::string bytes(pipe_capacity, '\0');
    ssize_t size = ::recv(pipe.get(), bytes.data(), bytes.size(), MSG_PEEK | MSG_DONTWAIT);
    if (std::array<int, 2> ends{}; size < 0 && ::pipe2(ends.data(), O_CLOEXEC) == 0) {
        const Descriptor copy_out{ends[0]};
        const Descriptor copy_in{ends[1]};
        ::fcntl(copy_in.get(), F_SETPIPE_SZ, pipe_capacity);
        if (::tee(pipe.get(), copy_in.get(), bytes.size(), SPLICE_F_NONBLOCK) > 0) {
            size = ::read(copy_out.get(), bytes.data(), bytes.size());
        }
    }
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    return bytes;
}

} // namespace

Descriptor open_for_reading(const std::string& path)
{
    if (auto peeked = peeked_pipes().extract(path)) {
        return std::move(peeked.mapped());
    }
    // A socket cannot be opened by name, nor can a pipe that another user made.
    const bool is_piped_in = path == "/dev/stdin" && is_pipe(path);
    Descriptor file{is_piped_in
                        ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)};
    if (file) {
        ::fcntl(file.get(), F_SETPIPE_SZ, pipe_capacity);
    }
    return file;
}

int poll_input(const Descriptor& file, int timeout_ms)
{
    pollfd watched{file.get(), POLLIN | POLLRDHUP, 0};
    return ::poll(&watched, 1, timeout_ms) < 0 ? -1 : watched.revents;
}

bool is_pipe(const std::string& path)
{
    struct stat status {};
    return ::stat(path.c_str(), &status) == 0 &&
           (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

std::string peek_pipe(const std::string& path,
                      const std::function<bool(std::string_view)>& is_enough)
{
    constexpr int pause_ms = 10;
    constexpr int most_pauses = 500;
    Descriptor pipe = open_for_reading(path);
    std::string bytes;
    for (int pauses = 0; pipe && pauses < most_pauses; ++pauses) {
        const int events = poll_input(pipe, -1);
        const std::size_t earlier_size = std::exchange(bytes, waiting_bytes(pipe)).size();
        if (events != POLLIN || is_enough(bytes) || ::poll(nullptr, 0, pause_ms) < 0) {
            break;
        }
        pauses = bytes.size() > earlier_size ? 0 : pauses;
    }
    if (pipe) {
        peeked_pipes().emplace(path, std::move(pipe));
    }
    return bytes;
}

} // namespace babelcall::io
