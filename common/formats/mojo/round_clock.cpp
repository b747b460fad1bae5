#include "formats/mojo/round_clock.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/time.hpp"

namespace babelcall::mojo {

void RoundClock::advance(const Sample& sample)
{
    const ThreadId thread{sample.iid, sample.thread};
    std::uint64_t& last_seen = rounds_[thread];
    bool opens_round =
        round_ == 0 || sample.pid != previous_pid_ || sample.time_us != previous_gap_;
    if (!opens_round && last_seen == round_) {
        // Two rounds with equal gaps, unless it is only that two workers share a name.
        const auto& ended_last_round = processes_[sample.pid].last_thread;
        opens_round = !ended_last_round || *ended_last_round == previous_thread_;
    }
    if (opens_round) {
        if (round_ > 0) {
            processes_[previous_pid_].last_thread = previous_thread_;
        }
        open_round(sample.pid, sample.time_us);
        ++round_;
    }
    last_seen = round_;
    previous_pid_ = sample.pid;
    previous_gap_ = sample.time_us;
    previous_thread_ = thread;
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
