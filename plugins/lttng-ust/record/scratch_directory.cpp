#include "scratch_directory.hpp"

#include <random>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace babelcall::record {
namespace {

[[noreturn]] void remove_when_closed(int pipe, const std::filesystem::path& path)
{
    // It must survive whatever is sent to the recorder's process group.
    ::setsid();
    ::dup2(pipe, STDIN_FILENO);
    ::closefrom(STDOUT_FILENO);
    for (char byte = 0; ::read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR;) {
    }
    // An LTTng daemon that is ending may still be making and removing files there.
    constexpr int tries = 50;
    constexpr useconds_t nap_us = 100'000;
    std::error_code error;
    for (int i = 0; i < tries && (std::filesystem::remove_all(path, error), error); ++i) {
        ::usleep(nap_us);
    }
    ::_exit(EXIT_SUCCESS);
}

} // namespace

ScratchDirectory::ScratchDirectory()
{
    // Not $TMPDIR: the path of a socket has room for only 107 bytes.
    std::random_device random;
    path_ = fmt::format("/tmp/babelcall-record-{:08x}{:08x}", random(), random());
    int ends[2];
    if (::pipe2(ends, O_CLOEXEC) != 0) {
        return;
    }
    const io::Descriptor removers_end{ends[0]};
    lifeline_ = io::Descriptor{ends[1]};
    if (::mkdir(path_.c_str(), S_IRWXU) != 0) {
        return;
    }
    ::chmod(path_.c_str(), S_IRWXU | S_IXGRP | S_IXOTH);
    remover_ = ::fork();
    if (remover_ == 0) {
        remove_when_closed(removers_end.get(), path_);
    }
    if (remover_ < 0) {
        ::rmdir(path_.c_str());
    }
}

ScratchDirectory::~ScratchDirectory()
{
    if (remover_ > 0) {
        std::error_code error;
        std::filesystem::remove_all(path_, error);
        lifeline_ = {};
        ::waitpid(remover_, nullptr, 0);
    }
}

} // namespace babelcall::record
