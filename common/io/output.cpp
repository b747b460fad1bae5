#include "io/output.hpp"

#include <csignal>
#include <filesystem>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "io/progress_bar.hpp"

namespace babelcall::io {
namespace {

namespace fs = std::filesystem;

constexpr mode_t default_permissions = 0666;

/// Like `write_all`, but a closed pipe or the limit on file sizes gives an error instead of killing
/// the host program.
bool write_without_signals(int descriptor, std::string_view bytes)
{
    sigset_t fatal;
    sigset_t previous;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &previous);
    const bool written = write_all(descriptor, bytes);
    const int cause = errno;
    if (!written) {
        const timespec at_once{};
        sigtimedwait(&fatal, nullptr, &at_once);
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    errno = cause;
    return written;
}

bool is_standard_output(const struct stat& file)
{
    struct stat standard {};
    return ::fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == file.st_dev &&
           standard.st_ino == file.st_ino;
}

std::string temporary_beside(const fs::path& target)
{
    static unsigned serial = 0;
    return target.parent_path() / fmt::format(".babelcall-{}-{}.tmp", ::getpid(), serial++);
}

} // namespace

Output::Output(const std::optional<std::string>& path, bool overwrite, Mode mode)
    : path_{path.value_or("standard output")}
{
    struct stat existing {};
    const bool exists = path && ::stat(path_.c_str(), &existing) == 0;
    if (!path || (exists && is_standard_output(existing))) {
        is_stream_ = true;
        file_ = Descriptor{::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
    } else if (exists && !S_ISREG(existing.st_mode)) {
        is_stream_ = true;
        file_ = Descriptor{::open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY)};
    } else if (exists && !overwrite) {
        throw base::Error{"`{}` already exists; set overwrite=yes to replace it", path_};
    } else if (path_.empty()) {
        throw base::Error{"The output path is empty"};
    } else if (exists) {
        if (::access(path_.c_str(), W_OK) != 0) {
            base::throw_system_error("replace", path_);
        }
        replaces_file_ = true;
        target_ = fs::canonical(path_);
        open_unnamed(existing.st_mode & ACCESSPERMS);
    } else if (errno != ENOENT) {
        base::throw_system_error("create", path_);
    } else if (mode == Mode::Whole) {
        target_ = fs::absolute(path_);
        open_unnamed(default_permissions);
    } else {
        file_ = Descriptor{::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC,
                                  default_permissions)};
        is_new_ = true;
    }
    if (!file_) {
        base::throw_system_error("write to", path_);
    }
}

Output::~Output()
{
    if (!temporary_path_.empty()) {
        ::unlink(temporary_path_.c_str());
    }
    // An empty file from a failed run would only stand in the way of the next.
    if (is_new_ && flushed_size_ == 0) {
        ::unlink(path_.c_str());
    }
}

void Output::open_unnamed(mode_t permissions)
{
    awaits_name_ = true;
    // A file with no name leaves nothing behind when the process is killed. Naming it needs /proc.
    if (::access("/proc/self/fd", X_OK) == 0) {
        const fs::path directory = fs::path{target_}.parent_path();
        file_ =
            Descriptor{::open(directory.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, permissions)};
    }
    if (!file_) {
        std::string name = temporary_beside(target_);
        file_ =
            Descriptor{::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions)};
        if (file_) {
            temporary_path_ = std::move(name);
        }
    }
}

void Output::flush()
{
    if (buffer_.empty()) {
        return;
    }
    if (is_stream_ && flushed_size_ == 0) {
        ProgressBar::yield_to(file_.get());
    }
    const bool written = write_without_signals(file_.get(), buffer_);
    const int cause = errno;
    const auto size = static_cast<off_t>(buffer_.size());
    buffer_.clear();
    if (written) {
        flushed_size_ += size;
        return;
    }
    has_failed_ = true;
    if (cause == EPIPE) {
        throw ClosedPipe{};
    }
    if (!is_stream_) {
        // Drop the torn record. If that fails too, the first cause is the one to report.
        [[maybe_unused]] const int status = ::ftruncate(file_.get(), flushed_size_);
    }
    errno = cause;
    base::throw_system_error("write to", path_);
}

void Output::commit()
{
    flush();
    is_new_ = false;
    if (awaits_name_) {
        give_name();
        awaits_name_ = false;
    }
}

std::string Output::commit_beside()
{
    flush();
    path_ = target_ += ".partial-XXXXXX";
    if (!Descriptor{::mkostemp(target_.data(), O_CLOEXEC)}) {
        base::throw_system_error("create", path_);
    }
    commit();
    return target_;
}

void Output::give_name()
{
    if (replaces_file_ && ::fdatasync(file_.get()) != 0) {
        base::throw_system_error("write to", path_);
    }
    if (temporary_path_.empty()) {
        // A link cannot replace a file, so a replacement goes through a temporary name.
        std::string name = replaces_file_ ? temporary_beside(target_) : target_;
        const std::string unnamed = fmt::format("/proc/self/fd/{}", file_.get());
        if (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) {
            base::throw_system_error("create", path_);
        }
        if (!replaces_file_) {
            return;
        }
        temporary_path_ = std::move(name);
    } else if (!replaces_file_ && ::access(target_.c_str(), F_OK) == 0) {
        errno = EEXIST;
        base::throw_system_error("create", path_);
    }
    if (::rename(temporary_path_.c_str(), target_.c_str()) != 0) {
        base::throw_system_error("create", path_);
    }
    temporary_path_.clear();
}

std::optional<unsigned> Output::terminal_width() const
{
    constexpr unsigned usual_width = 80;
    winsize size{};
    if (::ioctl(file_.get(), TIOCGWINSZ, &size) != 0) {
        return {};
    }
    return size.ws_col > 0 ? size.ws_col : usual_width;
}

} // namespace babelcall::io
