#include "formats/mojo/round_clock.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/time.hpp"
#include "formats/mojo/echion_tasks.hpp"

namespace babelcall::mojo {
namespace {

const Frame* innermost_task(Frames frames)
{
    const auto name = std::find_if(frames.rbegin(), frames.rend(), is_task_name);
    return name == frames.rend() ? nullptr : *name;
}

} // namespace

void RoundClock::advance(const Sample& sample)
{
    const ThreadId thread{sample.iid, sample.thread};
    const Frame* const task = innermost_task(sample.frames);
    const bool is_switch = round_ > 0 && thread != previous_thread_;
    std::uint64_t& last_seen = rounds_[thread];
    if (round_ == 0 || sample.pid != previous_pid_ || sample.time_us != previous_gap_ ||
        (last_seen == round_ && starts_over(thread, task))) {
        if (round_ > 0) {
            processes_[previous_pid_].last_thread = previous_thread_;
        }
        open_round(sample.pid, sample.time_us);
        ++round_;
        tasks_in_round_.clear();
    }
    if (task) {
        tasks_in_round_.insert(task);
    }
    latest_switch_ = is_switch ? round_ : latest_switch_;
    last_seen = round_;
    previous_pid_ = sample.pid;
    previous_gap_ = sample.time_us;
    previous_thread_ = thread;
}

/// Whether a thread that this round has had already belongs to a next one, with an equal gap.
bool RoundClock::starts_over(const ThreadId& thread, const Frame* task)
{
    if (task && thread == previous_thread_ && !tasks_in_round_.empty()) {
        // Where there are other threads, they part the rounds, and tasks may share a name.
        const bool is_only_thread = latest_switch_ == 0 || latest_switch_ + 1 < round_;
        return is_only_thread && tasks_in_round_.contains(task);
    }
    // It does, unless it is only that two workers share a name.
    const auto& ended_last_round = processes_[previous_pid_].last_thread;
    return !ended_last_round || *ended_last_round == previous_thread_;
}

void RoundClock::advance_by_interval(std::int64_t pid, std::int64_t interval_us)
{
    open_round(pid, interval_us);
}

void RoundClock::open_round(std::int64_t pid, std::int64_t gap_us)
{
    std::int64_t& clock = processes_[pid].clock;
    now_ =
        std::clamp(base::saturating_add(clock, gap_us), now_, base::latest_time / base::ns_per_us);
    clock = now_;
}

std::size_t RoundClock::bytes() const
{
    constexpr std::size_t bytes_per_entry = 96;
    return (processes_.size() + rounds_.size()) * bytes_per_entry;
}

} // namespace babelcall::mojo
