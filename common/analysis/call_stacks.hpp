#pragma once

#include <deque>
#include <limits>
#include <map>
#include <queue>
#include <vector>

#include "analysis/active_threads.hpp"
#include "analysis/catalog.hpp"
#include "analysis/span_pool.hpp"

// The state of CallSpans: each traced thread's stacks of open calls.
namespace babelcall::analysis {

inline constexpr std::int64_t before_all = std::numeric_limits<std::int64_t>::min();

template <typename Value>
using MinHeap = std::priority_queue<Value, std::vector<Value>, std::greater<>>;

struct TracedThread;

struct OpenCall : PooledSpan<OpenCall> {
    /// Null once it has had its exit, or has been reported to have none.
    TracedThread* thread = nullptr;
    /// It repeats another call or is one of Babelcall's own, so no handler hears of it.
    bool is_left_out = false;
    /// Set once it has left its lane without an exit.
    std::optional<std::int64_t> cut_time;
    Unfinished state = Unfinished::Running;

    // Of an instrumented function's call. `native` is null for any other.
    const model::NativeFunction* native = nullptr;
    model::FunctionKey key;
    bool may_have_mark = false;
    /// While it is indexed: 1 + the place on the stack of its function's next outer call, or 0.
    std::size_t outer_of_function = 0;

    // Of any other call: its neighbours among those of its thread, in order of entry.
    OpenCall* earlier = nullptr;
    OpenCall* later = nullptr;
    bool outlives_earlier_call = false;

    model::ProcessEnd process_end;
};

/// How often an origin's tracer has lost events that may be any thread's.
class LossCount {
public:
    /// LTTng announces a loss before the packet at whose end it happened, so it counts from there.
    void add(std::int64_t now, std::int64_t end)
    {
        until(now);
        ahead_.push(end);
    }

    std::uint64_t until(std::int64_t time)
    {
        for (; !ahead_.empty() && ahead_.top() <= time; ahead_.pop()) {
            ++count_;
        }
        return count_;
    }

private:
    std::uint64_t count_ = 0;
    MinHeap<std::int64_t> ahead_;
};

struct TracedOrigin {
    LossCount losses;
    std::int64_t recorded_until = before_all;
};

struct Lane {
    /// No origin has had so many, so a lane with this count has lost records of its own.
    static constexpr std::uint64_t own_losses = UINT64_MAX;

    const Track* track = nullptr;
    TracedThread* thread = nullptr;
    std::vector<OpenCall*> stack;
    /// The innermost call that is not left out.
    OpenCall* shown = nullptr;
    /// How many calls, from the outermost, can be found by their keys. Most end in order, and are
    /// never indexed.
    std::size_t indexed = 0;
    /// Of those, by a function's address: 1 + the place of its innermost call.
    absl::flat_hash_map<std::uint64_t, std::size_t> functions;
    std::int64_t time = before_all;
    /// The latest time of any lane of its process.
    std::int64_t* process_time = nullptr;
    /// Its origin's count of losses when the stack was last known to be right.
    std::uint64_t losses = 0;

    /// Time never goes back on a lane, so this returns the time that holds.
    std::int64_t advance(std::int64_t wanted)
    {
        time = std::max(time, wanted);
        *process_time = std::max(*process_time, time);
        return time;
    }
};

struct TracedThread {
    Thread* thread = nullptr;
    TracedOrigin* origin = nullptr;
    std::map<std::uint32_t, Lane> lanes;
    /// Most tracers use no other.
    Lane* lane_zero = nullptr;
    /// The last of its calls that have `earlier` and `later`, and await their exit.
    OpenCall* latest = nullptr;
    /// The numbers of the tracks of resumed calls, after the time when each fell free.
    MinHeap<std::pair<std::int64_t, std::uint64_t>> spare_tracks;
};

/// Finds the thread and the lane of each record, and retires those that are idle.
class CallStacks {
public:
    CallStacks(Catalog& catalog, TrackHandler& handler) : catalog_{&catalog}, handler_{&handler} {}

    /// Null if the thread has no open call, and has had no record lately.
    TracedThread* find_thread(const model::Stamp& stamp, std::string_view token)
    {
        const bool is_latest =
            latest_ && latest_origin_ == &stamp.origin &&
            (stamp.thread_number != 0 ? stamp.thread_number == latest_number_
                                      : base::is_same_text(latest_->thread->name, token));
        return is_latest ? latest_ : switch_thread(stamp, token);
    }

    Lane& lane_of(const model::Stamp& stamp, std::string_view token, std::uint32_t number)
    {
        TracedThread* const known = find_thread(stamp, token);
        TracedThread& thread = known ? *known : add_thread(stamp.origin, token);
        return number == 0 && thread.lane_zero ? *thread.lane_zero : find_lane(thread, number);
    }

    TracedOrigin& origin_of(const model::Origin& origin);
    /// The time of its latest record.
    std::int64_t& time_of(const Process& process);
    /// Those with open calls, of one process or of all, in order of appearance.
    std::vector<Lane*> busy_lanes(const Process* process = nullptr);

private:
    TracedThread* switch_thread(const model::Stamp& stamp, std::string_view token);
    TracedThread& add_thread(const model::Origin& origin, std::string_view token);
    Lane& find_lane(TracedThread& thread, std::uint32_t number);
    bool retire(TracedThread& thread);

    Catalog* catalog_;
    TrackHandler* handler_;

    // Both by the origin's index.
    ActiveThreads<std::pair<std::uint32_t, base::TextKey>, TracedThread> threads_;
    absl::flat_hash_map<std::pair<std::uint32_t, std::uint64_t>, TracedThread*> by_number_;

    TracedThread* latest_ = nullptr;
    const model::Origin* latest_origin_ = nullptr;
    std::uint64_t latest_number_ = 0;
    /// A thread that comes back after being retired starts no earlier than this.
    std::int64_t retired_until_ = before_all;
    std::deque<std::int64_t> process_times_;
    std::deque<TracedOrigin> origins_;
};

} // namespace babelcall::analysis
