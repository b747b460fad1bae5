#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include <sys/types.h>

#include "io/descriptor.hpp"

namespace babelcall::record {

/// Finds the programs that ran without greeting the recorder. It hears of every exec from the
/// kernel's performance events, where those are allowed. Otherwise it knows only of the command.
class ExecWatch {
public:
    ExecWatch() = default;
    ExecWatch(const ExecWatch&) = delete;
    ExecWatch& operator=(const ExecWatch&) = delete;
    ~ExecWatch();

    /// Follows the processes that the calling thread starts from now on.
    void start();
    void note_command(pid_t pid, const std::string& name);
    void note_greeting(pid_t pid, const std::string& name);
    /// The names of such programs whose processes have ended, or with `is_final`, of all. Call it
    /// before taking greetings: it gives those that had ended by the time of the call before.
    std::vector<std::string> take_unrecorded(bool is_final);

private:
    struct Ring {
        io::Descriptor event;
        std::span<std::byte> memory;
    };

    void read(const Ring& ring);

    std::vector<Ring> rings_;
    /// By pid and name: execs less greetings.
    std::map<std::pair<pid_t, std::string>, int> balances_;
    std::vector<pid_t> ended_;
};

} // namespace babelcall::record
