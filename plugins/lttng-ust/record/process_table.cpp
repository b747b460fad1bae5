#include "process_table.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.hpp"
#include "proc.hpp"

namespace babelcall::record {
namespace {

using batch::NoteKind;
using model::EndCause;

/// Linux 6.15 keeps the status of a process for whoever has its pidfd. Older headers lack this.
std::optional<int> wait_status_by_pidfd(int pidfd)
{
    struct Information {
        std::uint64_t mask;
        std::array<std::uint32_t, 13> others;
        std::int32_t wait_status;
    };
    constexpr std::uint64_t with_status = 1U << 3;
    Information information{with_status};
    return ::ioctl(pidfd, _IOWR(0xff, 11, Information), &information) == 0 &&
                   (information.mask & with_status) != 0
               ? std::optional{information.wait_status}
               : std::nullopt;
}

bool is_descendant(pid_t pid)
{
    for (std::vector<long> parent{pid}; !parent.empty() && parent[0] > 1;) {
        parent = proc::status_numbers(static_cast<pid_t>(parent[0]), "PPid");
        if (!parent.empty() && parent[0] == ::getpid()) {
            return true;
        }
    }
    return false;
}

} // namespace

ProcessTable::Process& ProcessTable::track(pid_t pid, io::Descriptor pidfd)
{
    const auto [place, is_new] = processes_.try_emplace(pid);
    Process& process = place->second;
    if (is_new) {
        process.pidfd = pidfd ? std::move(pidfd)
                              : io::Descriptor{static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))};
        watch(events_, process.pidfd.get(), true, static_cast<std::uint64_t>(pid));
        if (!process.pidfd && ::kill(pid, 0) != 0 && errno == ESRCH) {
            gone_.push_back(pid);
        }
    }
    used_pids_.insert(pid);
    unsettled_.insert(pid);
    return process;
}

void ProcessTable::add_command(pid_t pid, std::int64_t time, const std::string& command)
{
    command_ = pid;
    track(pid).is_listed = true;
    journal_.add_start(time, static_cast<std::uint64_t>(pid), command);
}

void ProcessTable::add_program(Program& program, io::Descriptor pidfd)
{
    track(program.pid, std::move(pidfd)).runs.push_back({&program, FIRST_PROCESS});
}

bool ProcessTable::has_run(pid_t pid, const Program& program) const
{
    const auto process = processes_.find(pid);
    return process != processes_.end() &&
           std::ranges::count(process->second.runs, &program, &Run::program) > 0;
}

std::optional<pid_t> ProcessTable::find_child(const Program& program, std::int32_t own_pid) const
{
    // A process has a pid in each namespace from ours down to its own.
    const auto may_be = [&](pid_t pid) {
        const auto pids = proc::status_numbers(pid, "NSpid");
        return !pids.empty() && pids.back() == own_pid && !has_run(pid, program);
    };
    if (own_pid <= 0 || !proc::lists_children() || has_run(own_pid, program)) {
        return {};
    }
    if (may_be(own_pid) && is_descendant(own_pid)) {
        return own_pid;
    }
    std::vector<pid_t> candidates = proc::descendants();
    std::erase_if(candidates, [&](pid_t pid) {
        // One that is known to run an earlier program is another.
        const auto known = processes_.find(pid);
        return !may_be(pid) ||
               (known != processes_.end() && std::ranges::any_of(known->second.runs, [&](Run run) {
                    return run.program->start_time < program.start_time;
                }));
    });
    return candidates.size() > 1 ? std::nullopt
                                 : std::optional{candidates.empty() ? 0 : candidates[0]};
}

std::uint32_t ProcessTable::identify(Program& program, std::uint32_t number, std::int32_t own_pid)
{
    if (number == FIRST_PROCESS) {
        return static_cast<std::uint32_t>(program.pid);
    }
    const std::optional<pid_t> found = find_child(program, own_pid);
    pid_t pid = found.value_or(0);
    if (pid == 0) {
        // A child that has gone may have greeted us by its pid, after an exec. Otherwise, its own
        // number serves only if no other process has had it.
        const bool has_greeted = found && processes_.contains(own_pid) && own_pid != command_;
        pid = own_pid > 1 && (has_greeted || !used_pids_.contains(own_pid))
                  ? own_pid
                  : ++latest_invented_pid_;
        processes_.try_emplace(pid);
        if (found) {
            gone_.push_back(pid);
        }
    }
    track(pid).runs.push_back({&program, number});
    return static_cast<std::uint32_t>(pid);
}

void ProcessTable::read_processor_times()
{
    const std::int64_t start = read_monotonic_clock();
    if (start < next_reading_) {
        return;
    }
    for (auto& [pid, process] : processes_) {
        if (!process.has_ended) {
            process.processor_time.read(pid);
        }
    }
    // Thousands of threads take long to read, and get no more than this share of a processor.
    constexpr std::int64_t inverse_share = 200;
    next_reading_ = start + (read_monotonic_clock() - start) * inverse_share;
}

void ProcessTable::note_end(pid_t pid, std::optional<int> wait_status)
{
    const auto found = processes_.find(pid);
    if (found == processes_.end()) {
        return;
    }
    Process& process = found->second;
    if (!std::exchange(process.has_ended, true)) {
        process.processor_time.read(pid);
    }
    process.wait_status = process.wait_status ? process.wait_status : wait_status;
    if (!process.wait_status && process.pidfd) {
        // The pidfd has the status only once the zombie has gone.
        process.wait_status = proc::wait_status_of_zombie(pid);
        if (const auto kept = wait_status_by_pidfd(process.pidfd.get())) {
            process.wait_status = kept;
        }
    }
    unsettled_.insert(pid);
}

bool ProcessTable::note_ends_found()
{
    const std::vector<pid_t> gone = std::exchange(gone_, {});
    for (const pid_t pid : gone) {
        note_end(pid, std::nullopt);
    }
    return !gone.empty();
}

void ProcessTable::end_run(Process& process, std::size_t index)
{
    const Run run = process.runs[index];
    process.runs.erase(process.runs.begin() + static_cast<std::ptrdiff_t>(index));
    process.has_calls |= run.program->reader.end_process(run.number);
    process.is_listed |= process.has_calls;
}

void ProcessTable::note_exec(pid_t pid, Process& process, std::int64_t time)
{
    if (std::exchange(process.has_calls, false)) {
        journal_.add({NoteKind::ProcessEnd, time, static_cast<std::uint64_t>(pid), 0,
                      static_cast<std::uint64_t>(EndCause::Exec)});
    }
}

void ProcessTable::remove(pid_t pid, std::int64_t time)
{
    auto removed = processes_.extract(pid);
    Process& process = removed.mapped();
    while (!process.runs.empty()) {
        end_run(process, 0);
    }
    if (!process.is_listed) {
        return;
    }
    if (const auto& totals = process.processor_time.totals()) {
        journal_.add({NoteKind::ProcessorTime, time, static_cast<std::uint64_t>(pid), 0,
                      totals->cpu_ns, totals->wait_ns});
    }
    const int status = process.wait_status.value_or(0);
    const EndCause cause = !process.wait_status  ? EndCause::Unknown
                           : WIFSIGNALED(status) ? EndCause::Signal
                                                 : EndCause::Exit;
    journal_.add(
        {NoteKind::ProcessEnd, time, static_cast<std::uint64_t>(pid), 0,
         static_cast<std::uint64_t>(cause),
         static_cast<std::uint64_t>(WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status))});
}

void ProcessTable::settle(std::int64_t time)
{
    for (const pid_t pid : std::exchange(unsettled_, {})) {
        const auto found = processes_.find(pid);
        if (found == processes_.end()) {
            continue;
        }
        Process& process = found->second;
        std::ranges::stable_sort(process.runs, {}, [](Run run) { return run.program->start_time; });
        // An exec after the round's end may have left records that are yet to be read.
        while (!process.runs.empty() && (process.runs.size() > 1 || process.has_calls) &&
               process.runs[process.has_calls ? 0 : 1].program->start_time < time) {
            if (!process.has_calls) {
                end_run(process, 0);
            }
            note_exec(pid, process, process.runs[0].program->start_time);
        }
        if (process.has_ended) {
            remove(pid, time);
        } else if (process.runs.size() > 1 || (process.has_calls && !process.runs.empty())) {
            unsettled_.insert(pid);
        }
    }
}

void ProcessTable::remove_program(const Program& program, std::int64_t time)
{
    std::vector<pid_t> ended;
    for (auto& [pid, process] : processes_) {
        const auto run = std::ranges::find(process.runs, &program, &Run::program);
        if (run == process.runs.end()) {
            continue;
        }
        end_run(process, static_cast<std::size_t>(run - process.runs.begin()));
        if (!process.runs.empty()) {
            note_exec(pid, process, std::min(time, process.runs[0].program->start_time));
        } else if (!process.pidfd && pid != command_) {
            ended.push_back(pid);
        } else if (proc::runs_program(pid)) {
            note_exec(pid, process, time);
        }
    }
    for (const pid_t pid : ended) {
        remove(pid, time);
    }
}

std::vector<std::string> ProcessTable::describe_traced() const
{
    std::vector<std::string> descriptions;
    for (const auto& [pid, process] : processes_) {
        if (!process.runs.empty() && process.runs.back().program->reader.is_traced()) {
            descriptions.push_back(
                fmt::format("{} (pid {})", process.runs.back().program->reader.name(), pid));
        }
    }
    return descriptions;
}

} // namespace babelcall::record
