#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <sys/types.h>

#include "io/descriptor.hpp"

namespace babelcall::record {

/// What a program sends as it starts.
struct Greeting {
    /// In the recorder's namespace.
    pid_t pid;
    /// Invalid before Linux 6.5.
    io::Descriptor pidfd;
    io::Descriptor memory;
    /// Its own file. It may be invalid.
    io::Descriptor program;
};

/// Takes programs' greetings, at a socket with a path and at an abstract one of the same name.
/// Anyone can reach those, so a greeting counts only if it has the secret.
class Listener {
public:
    /// `events` is an epoll instance, which this makes ready when there is something to take.
    Listener(const std::filesystem::path& path, int events);

    /// The value of RECORDER_VARIABLE, with these RecorderFlags.
    std::string invitation(unsigned flags) const;
    /// Those that have come, from each socket in order of arrival. It does not wait.
    std::vector<Greeting> take_greetings();

private:
    void listen(bool is_abstract);
    /// Returns false if the connection has sent nothing yet.
    bool receive(int connection, std::vector<Greeting>& greetings) const;

    std::string path_;
    int events_;
    std::string secret_;
    std::vector<io::Descriptor> sockets_;
    std::vector<io::Descriptor> silent_connections_;
};

/// Makes an epoll instance ready whenever the descriptor is readable, or only the first time.
void watch(int events, int descriptor, bool once = false, std::uint64_t tag = 0);

} // namespace babelcall::record
