#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "model/threads.hpp"
#include "processor_time.hpp"
#include "program.hpp"

namespace babelcall::record {

/// Knows which process each part of the shared memory belongs to, and says when and how it ends.
class ProcessTable final : public ProcessIdentifier {
public:
    /// `events` is an epoll instance. It gets a process's pid as the tag of its end.
    ProcessTable(Journal& journal, int events) : journal_{journal}, events_{events} {}

    /// The command is in the recording whether it makes calls or not.
    void add_command(pid_t pid, std::int64_t time, const std::string& command);
    /// A process has begun a program, perhaps by an exec.
    void add_program(Program& program, io::Descriptor pidfd);
    std::uint32_t identify(Program& program, std::uint32_t number, std::int32_t own_pid) override;

    /// Of every process that runs, as far as that costs little.
    void read_processor_times();
    /// Call this before the round that will read its last records.
    void note_end(pid_t pid, std::optional<int> wait_status);
    /// Does so for those that a round found to have gone. Returns whether there were any.
    bool note_ends_found();
    /// After a round, tells the journal of the processes that have ended or changed their program.
    void settle(std::int64_t time);
    /// Call this after `settle`, before a program that is deserted goes.
    void remove_program(const Program& program, std::int64_t time);

    /// Those that run a traced program, as in `redis-server (pid 12)`.
    std::vector<std::string> describe_traced() const;

private:
    /// A process's time in one program.
    struct Run {
        Program* program;
        std::uint32_t number;
    };

    struct Process {
        /// Without it, the process is taken to end when its program is deserted.
        io::Descriptor pidfd;
        std::vector<Run> runs;
        /// Whether the recording knows of it, and whether it has calls that may be open.
        bool is_listed = false;
        bool has_calls = false;
        bool has_ended = false;
        std::optional<int> wait_status;
        ProcessorTime processor_time;
    };

    Process& track(pid_t pid, io::Descriptor pidfd = {});
    /// Empty if it cannot be told, and 0 if the process has gone.
    std::optional<pid_t> find_child(const Program& program, std::int32_t own_pid) const;
    bool has_run(pid_t pid, const Program& program) const;
    static void end_run(Process& process, std::size_t index);
    void note_exec(pid_t pid, Process& process, std::int64_t time);
    void remove(pid_t pid, std::int64_t time);

    Journal& journal_;
    int events_;
    std::map<pid_t, Process> processes_;
    pid_t command_ = -1;
    std::int64_t next_reading_ = 0;
    std::set<pid_t> unsettled_;
    std::vector<pid_t> gone_;
    absl::flat_hash_set<pid_t> used_pids_;
    /// Linux gives no pid this high.
    pid_t latest_invented_pid_ = 1 << 22;
};

} // namespace babelcall::record
