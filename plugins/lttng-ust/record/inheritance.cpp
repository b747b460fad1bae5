#include "inheritance.hpp"

#include <filesystem>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/descriptor.hpp"

namespace babelcall::record {

Inheritance::Inheritance() : file_mask_{::umask(S_IRWXG | S_IRWXO)}
{
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator{"/proc/self/fd", error}) {
        descriptors_.push_back(std::atoi(entry.path().filename().c_str()));
    }
    // One of them was the listing's own.
    std::erase_if(descriptors_, [](int number) { return ::fcntl(number, F_GETFD) < 0; });
    // The recorder's own files must not take the number of a standard stream that is closed.
    for (int number = 0; number <= STDERR_FILENO; ++number) {
        if (::fcntl(number, F_GETFD) < 0) {
            ::open("/dev/null", O_RDWR | O_CLOEXEC);
        }
    }

    sigemptyset(&blocked_);
    for (const int number :
         {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE, SIGXFSZ}) {
        sigaddset(&blocked_, number);
    }
    ::sigprocmask(SIG_BLOCK, &blocked_, &signal_mask_);
    // While SIGCHLD is ignored, a child leaves no status.
    const struct sigaction by_default {};
    ::sigaction(SIGCHLD, &by_default, &child_action_);

    ::getrlimit(RLIMIT_NOFILE, &descriptor_limit_);
    const rlimit raised{descriptor_limit_.rlim_max, descriptor_limit_.rlim_max};
    ::setrlimit(RLIMIT_NOFILE, &raised);
}

void Inheritance::restore() const
{
    ::umask(file_mask_);
    ::setrlimit(RLIMIT_NOFILE, &descriptor_limit_);
    ::sigaction(SIGCHLD, &child_action_, nullptr);
    ::sigprocmask(SIG_SETMASK, &signal_mask_, nullptr);
}

void Inheritance::give_up_descriptors() const
{
    const io::Descriptor null{::open("/dev/null", O_RDWR | O_CLOEXEC)};
    for (const int number : descriptors_) {
        if (number != STDERR_FILENO) {
            ::dup3(null.get(), number, O_CLOEXEC);
        }
    }
}

} // namespace babelcall::record
