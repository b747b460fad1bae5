#include "io/file_input.hpp"

#include <cstring>
#include <utility>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "io/pipes.hpp"

namespace babelcall::io {
namespace {

/// Descriptors are numbered from the lowest free one, so a high one means that most are in use.
bool are_descriptors_scarce(const Descriptor& newest)
{
    rlimit limit{};
    return ::getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
           static_cast<rlim_t>(newest.get()) >= limit.rlim_cur / 2;
}

} // namespace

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

Chunk FileInput::follow(std::span<char> buffer)
{
    if (!has_changed_ && history_.has_same_end(file_)) {
        // Look before reading, so that the old file's last records are not missed.
        const bool replaced = was_replaced();
        const Chunk chunk = read_now(buffer);
        if (chunk.status == ReadStatus::Data) {
            history_.add({buffer.data(), chunk.size});
            return chunk;
        }
        if (!replaced || !open()) {
            return {ReadStatus::Quiet};
        }
    } else if (has_changed_ && was_replaced()) {
        open();
    }
    has_changed_ = history_.is_copy_under_way(file_, has_changed_);
    if (has_changed_) {
        return {ReadStatus::Quiet};
    }
    const bool goes_on = history_.is_start_of(file_);
    if (!goes_on) {
        position_ = 0;
        history_ = {};
    }
    ::lseek(file_.get(), static_cast<off_t>(position()), SEEK_SET);
    return {goes_on ? ReadStatus::Quiet : ReadStatus::Restarted};
}

bool FileInput::was_replaced() const
{
    struct stat named {};
    // Until the new file has data, writers may still be appending to the old one.
    return ::stat(path_.c_str(), &named) == 0 &&
           std::pair{named.st_dev, named.st_ino} != identity_ && named.st_size > 0;
}

} // namespace babelcall::io
