#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "formats/mojo/records.hpp"

namespace babelcall::mojo {

/// Derives time from samples, which hold only gaps. Austin visits each process in rounds, and
/// repeats on all its threads the time since that process's previous round. echion does the same,
/// and repeats it on each of a thread's tasks too.
class RoundClock {
public:
    /// The sample's `thread` and frames must outlive the clock.
    void advance(const Sample& sample);
    /// For memory mode, in which each sample is a round of its own and has no time.
    void advance_by_interval(std::int64_t pid, std::int64_t interval_us);

    /// Microseconds from the start; it never decreases.
    std::int64_t now() const { return now_; }

    /// An estimate of the memory held.
    std::size_t bytes() const;

private:
    using ThreadId = std::tuple<std::int64_t, std::string_view>;

    struct Process {
        std::int64_t clock = 0;
        /// The thread that ended its previous round, if it had one.
        std::optional<ThreadId> last_thread;
    };

    bool starts_over(const ThreadId& thread, const Frame* task);
    void open_round(std::int64_t pid, std::int64_t gap_us);

    absl::flat_hash_map<std::int64_t, Process> processes_;
    /// The latest round in which each thread appeared.
    absl::flat_hash_map<ThreadId, std::uint64_t> rounds_;
    std::uint64_t round_ = 0;
    std::int64_t now_ = 0;
    /// The names of the innermost tasks of this round's samples.
    absl::flat_hash_set<const Frame*> tasks_in_round_;
    /// The latest round in which one thread's sample followed another's; 0 if none.
    std::uint64_t latest_switch_ = 0;

    std::int64_t previous_pid_ = 0;
    std::int64_t previous_gap_ = 0;
    ThreadId previous_thread_;
};

} // namespace babelcall::mojo
