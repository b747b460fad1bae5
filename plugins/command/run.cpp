#include "run.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <memory>

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"
#include "diagnostics.hpp"
#include "io/descriptor.hpp"

namespace babelcall::command {
namespace {

/// For the signal handler.
volatile std::sig_atomic_t child = 0;

void pass_signal_on(int number, siginfo_t* details, void*)
{
    // A terminal has sent its Ctrl-C to the child too.
    if (child > 0 && (number != SIGINT || details->si_code != SI_KERNEL)) {
        ::kill(child, number);
    }
}

/// What the child writes to in place of one of our own streams.
struct Channel {
    io::Descriptor ours;
    io::Descriptor childs;

    /// If ours is a terminal, the child sees one of the same size.
    static Channel standing_for(int stream)
    {
        std::array ends{-1, -1};
        winsize size{};
        termios modes{};
        const bool is_terminal = ::tcgetpgrp(stream) == ::getpgrp() &&
                                 ::ioctl(stream, TIOCGWINSZ, &size) == 0 &&
                                 ::tcgetattr(stream, &modes) == 0;
        ::cfmakeraw(&modes);
        if ((is_terminal ? ::openpty(&ends[0], &ends[1], nullptr, &modes, &size)
                         : ::pipe(ends.data())) != 0) {
            base::throw_system_error("run", "babeltrace2");
        }
        for (const int end : ends) {
            ::fcntl(end, F_SETFD, FD_CLOEXEC);
        }
        return {io::Descriptor{ends[0]}, io::Descriptor{ends[1]}};
    }
};

void start_child(const std::vector<std::string>& words, Channel& output, Channel& errors)
{
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(),
                           [](const std::string& word) { return const_cast<char*>(word.c_str()); });
    ::setenv("BABELTRACE_TERM_COLOR", "never", 1);
    child = ::fork();
    if (child < 0) {
        base::throw_system_error("run", words[0]);
    }
    if (child == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGTERM);
        ::dup2(errors.childs.get(), STDERR_FILENO);
        if (output.childs) {
            ::dup2(output.childs.get(), STDOUT_FILENO);
        }
        ::execvp(arguments[0], arguments.data());
        std::fprintf(stderr, "babelcall: Cannot run `%s`: %s\n", arguments[0],
                     std::strerror(errno));
        ::_exit(Failed);
    }
    output.childs = {};
    errors.childs = {};
    struct sigaction action {};
    action.sa_sigaction = pass_signal_on;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    for (const int number : {SIGHUP, SIGINT, SIGTERM}) {
        ::sigaction(number, &action, nullptr);
    }
}

/// It starts with the first output, so that a progress bar shows until then.
class Pager {
public:
    bool has_started() const { return pipe_ != nullptr; }

    /// Returns false once its user has left it.
    bool write(std::string_view bytes)
    {
        if (!pipe_) {
            ::setenv("LESS", "FRX", 0);
            pipe_.reset(::popen(
                R"(command -v less >/dev/null || : "${PAGER=cat}"; eval "${PAGER-less}")", "we"));
            std::signal(SIGPIPE, SIG_IGN);
        }
        return io::write_all(pipe_ ? ::fileno(pipe_.get()) : STDOUT_FILENO, bytes);
    }

    void wait() { pipe_.reset(); }

private:
    std::unique_ptr<FILE, int (*)(FILE*)> pipe_{nullptr, &::pclose};
};

/// Closes the descriptor at the end.
std::string read_some(io::Descriptor& from)
{
    std::string bytes(std::size_t{64} << 10, '\0');
    const ssize_t size = ::read(from.get(), bytes.data(), bytes.size());
    if (size <= 0) {
        from = {};
    }
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    return bytes;
}

} // namespace

int run_babeltrace(const std::vector<std::string>& words, Paging paging)
{
    Channel output = paging.is_wanted ? Channel::standing_for(STDOUT_FILENO) : Channel{};
    Channel errors = Channel::standing_for(STDERR_FILENO);
    start_child(words, output, errors);

    Diagnostics diagnostics;
    Pager pager;
    std::string messages;
    bool is_abandoned = false;
    while (output.ours || errors.ours) {
        std::array<pollfd, 2> ready{{{errors.ours.get(), POLLIN}, {output.ours.get(), POLLIN}}};
        ::poll(ready.data(), ready.size(), -1);
        if (ready[0].revents != 0) {
            messages += diagnostics.take(read_some(errors.ours), !pager.has_started());
            if (!pager.has_started()) {
                std::fputs(std::exchange(messages, {}).c_str(), stderr);
            }
        } else if (const std::string bytes = ready[1].revents != 0 ? read_some(output.ours) : "";
                   !bytes.empty() && !pager.write(bytes) && !paging.needs_end) {
            is_abandoned = ::kill(child, SIGTERM) == 0;
        }
    }
    int status = 0;
    ::waitpid(child, &status, 0);
    child = 0;
    pager.wait();
    std::fputs(messages.c_str(), stderr);
    if (!diagnostics.cause().empty()) {
        fmt::print(stderr, "babelcall: {}\n", diagnostics.cause());
    }
    if (WIFSIGNALED(status)) {
        return is_abandoned                 ? Succeeded
               : WTERMSIG(status) == SIGINT ? Interrupted
                                            : 128 + WTERMSIG(status);
    }
    return diagnostics.has_gate_failed() ? GateFailed : WEXITSTATUS(status);
}

} // namespace babelcall::command
