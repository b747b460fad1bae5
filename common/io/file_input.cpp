#include "io/file_input.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/error.hpp"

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

/// Returns the events that occurred, or -1 after a signal.
int poll_input(const Descriptor& file, int timeout_ms)
{
    pollfd watched{file.get(), POLLIN | POLLRDHUP, 0};
    return ::poll(&watched, 1, timeout_ms) < 0 ? -1 : watched.revents;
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

/// Descriptors are numbered from the lowest free one, so a high one means that most are in use.
bool are_descriptors_scarce(const Descriptor& newest)
{
    rlimit limit{};
    return ::getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
           static_cast<rlim_t>(newest.get()) >= limit.rlim_cur / 2;
}

std::uint32_t add_to_checksum(std::uint32_t checksum, std::string_view bytes)
{
    return static_cast<std::uint32_t>(
        ::crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

} // namespace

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

FileInput::FileInput(std::string path, bool follow) : path_{std::move(path)}, follows_{follow}
{
    open();
}

/// Returns false if a followed file does not exist yet.
bool FileInput::open()
{
    Descriptor file = open_for_reading(path_);
    if (!file && follows_ && errno == ENOENT) {
        return false;
    }
    struct stat status {};
    if (!file || ::fstat(file.get(), &status) != 0) {
        base::throw_system_error("open", path_);
    }
    if (S_ISDIR(status.st_mode)) {
        throw base::Error{
            "`{}` is a directory. To read the files in it, give it to babeltrace2 as a "
            "plain argument",
            path_};
    }
    file_ = std::move(file);
    // Another thread may ask, while a file is opened again.
    if (!S_ISREG(status.st_mode)) {
        is_regular_ = false;
    }
    identity_ = {status.st_dev, status.st_ino};
    keeps_descriptor_ = !are_descriptors_scarce(file_);
    return true;
}

Chunk FileInput::read(std::span<char> buffer)
{
    if (is_regular_ && !follows_) {
        return read_file(buffer);
    }
    if (!file_ && !open()) {
        return {ReadStatus::Quiet};
    }
    return is_regular_ ? follow(buffer) : read_pipe(buffer);
}

/// More files may overlap in time than a process may have open.
Chunk FileInput::read_file(std::span<char> buffer)
{
    if (!file_) {
        const auto earlier = identity_;
        if (open() && identity_ != earlier) {
            throw base::Error{"`{}` was replaced while it was being read", path_};
        }
        ::lseek(file_.get(), static_cast<off_t>(position()), SEEK_SET);
    }
    const Chunk chunk = read_now(buffer);
    if (!keeps_descriptor_) {
        file_ = {};
    }
    return chunk;
}

bool FileInput::wait(std::chrono::milliseconds timeout) const
{
    return !is_regular_ && poll_input(file_, static_cast<int>(timeout.count())) > 0;
}

Chunk FileInput::read_pipe(std::span<char> buffer)
{
    // A FIFO opened after its writer left never polls as hung up: only reading shows its end.
    // Before the first byte, though, no writer means that it has yet to come.
    const bool may_have_ended = position() > 0 && (::fcntl(file_.get(), F_GETFL) & O_NONBLOCK) != 0;
    return may_have_ended || poll_input(file_, 0) > 0 ? read_now(buffer) : Chunk{ReadStatus::Quiet};
}

Chunk FileInput::read_now(std::span<char> buffer)
{
    const ssize_t size = ::read(file_.get(), buffer.data(), buffer.size());
    if (size < 0 && (errno == EAGAIN || errno == EINTR)) {
        return {ReadStatus::Quiet};
    }
    if (size < 0) {
        throw base::Error{"Cannot read `{}` at byte {}: {}", path_, position(),
                          std::strerror(errno)};
    }
    position_ += static_cast<std::uint64_t>(size);
    return {size > 0 ? ReadStatus::Data : ReadStatus::End, static_cast<std::size_t>(size)};
}

std::string FileInput::bytes_at(std::uint64_t offset, std::size_t size) const
{
    std::string bytes(size, '\0');
    const ssize_t found = ::pread(file_.get(), bytes.data(), size, static_cast<off_t>(offset));
    if (found < 0) {
        base::throw_system_error("read", path_);
    }
    bytes.resize(static_cast<std::size_t>(found));
    return bytes;
}

Chunk FileInput::follow(std::span<char> buffer)
{
    // The size alone would miss a file that was truncated and has grown back since.
    const std::string& tail = history_.tail;
    if (!has_changed_ && bytes_at(position() - tail.size(), tail.size()) == tail) {
        // Look before reading, so that the old file's last records are not missed.
        const bool replaced = was_replaced();
        const Chunk chunk = read_now(buffer);
        if (chunk.status == ReadStatus::Data) {
            remember({buffer.data(), chunk.size});
            return chunk;
        }
        if (!replaced || !open()) {
            return {ReadStatus::Quiet};
        }
    } else if (has_changed_ && was_replaced()) {
        open();
    }
    has_changed_ = is_copy_under_way();
    if (has_changed_) {
        return {ReadStatus::Quiet};
    }
    // rsync, cp and editors put a longer copy in a file's place.
    const bool goes_on = starts_with_history();
    if (!goes_on) {
        position_ = 0;
        history_ = {};
    }
    ::lseek(file_.get(), static_cast<off_t>(position()), SEEK_SET);
    return {goes_on ? ReadStatus::Quiet : ReadStatus::Restarted};
}

void FileInput::remember(std::string_view bytes)
{
    constexpr std::size_t kept_size = 256;
    auto& [head, tail, checksum] = history_;
    head += bytes.substr(0, kept_size - head.size());
    tail += bytes.substr(bytes.size() - std::min(bytes.size(), kept_size));
    tail.erase(0, tail.size() - std::min(tail.size(), kept_size));
    checksum = add_to_checksum(checksum, bytes);
}

bool FileInput::was_replaced() const
{
    struct stat named {};
    // Until the new file has data, writers may still be appending to the old one.
    return ::stat(path_.c_str(), &named) == 0 &&
           std::pair{named.st_dev, named.st_ino} != identity_ && named.st_size > 0;
}

/// Whether the file starts as the old one did, is still shorter, and has grown lately.
bool FileInput::is_copy_under_way()
{
    constexpr std::chrono::seconds longest_pause{2};
    const auto size = static_cast<std::uint64_t>(::lseek(file_.get(), 0, SEEK_END));
    if (std::exchange(copy_size_, size) != size || !has_changed_) {
        copy_grew_at_ = Clock::now();
    }
    return size < position() && history_.head.starts_with(bytes_at(0, history_.head.size())) &&
           (size == 0 || Clock::now() - copy_grew_at_ < longest_pause);
}

bool FileInput::starts_with_history() const
{
    constexpr std::uint64_t piece_size = std::uint64_t{64} * 1024;
    if (bytes_at(position() - history_.tail.size(), history_.tail.size()) != history_.tail) {
        return false;
    }
    std::uint32_t checksum = 0;
    for (std::uint64_t offset = 0; offset < position(); offset += piece_size) {
        checksum =
            add_to_checksum(checksum, bytes_at(offset, std::min(piece_size, position() - offset)));
    }
    return checksum == history_.checksum;
}

} // namespace babelcall::io
