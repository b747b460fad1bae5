#pragma once

#include <deque>
#include <limits>
#include <map>
#include <queue>
#include <string>
#include <vector>

#include "analysis/catalog.hpp"
#include "analysis/live_table.hpp"
#include "base/text_buffer.hpp"
#include "model/open_calls.hpp"

namespace babelcall::analysis {

/// Pairs entries with exits, by the rules of model::OpenCalls, and keeps the calls of each track
/// nested. Whatever needs a call's depth, caller or fate gets it from here.
class CallSpans {
public:
    static constexpr std::size_t most_open_calls = 1'000'000;
    /// Ids and arguments of the open calls, together.
    static constexpr std::size_t most_open_bytes = std::size_t{512} << 20;

    CallSpans(Catalog& catalog, SpanHandler& handler) : catalog_{catalog}, handler_{handler} {}

    void enter(const model::Stamp& stamp, const model::CallEntry& entry);
    void exit(const model::Stamp& stamp, const model::CallExit& exit);
    void cut(const model::Stamp& stamp, const model::CallCut& record);
    void mark(const model::Stamp& stamp, const model::Mark& mark);
    void end_thread(const model::Stamp& stamp, const model::ThreadEnd& end);
    void end_process(const model::Stamp& stamp, const model::ProcessEnd& end);
    void note_loss(const model::Stamp& stamp, const model::Loss& loss);
    void note_recording(const model::Stamp& stamp);

    /// Ends the spans that are still open, then names the calls that have no exit.
    void finish();
    /// Empty unless a process was taken to have restarted.
    std::string restart_warning() const;

private:
    static constexpr std::int64_t earliest = std::numeric_limits<std::int64_t>::min();

    /// No origin has had so many, so a lane with this count has lost records.
    static constexpr std::uint64_t own_losses = UINT64_MAX;

    template <typename Value>
    using MinHeap = std::priority_queue<Value, std::vector<Value>, std::greater<>>;

    struct ThreadState;

    struct Call {
        Span span;
        /// What the span's views refer to.
        base::TextBuffer text;
        const model::CallSite* site = nullptr;
        Call* caller = nullptr;
        /// Its callees that are still held, and itself until its exit.
        std::uint32_t holders = 0;
        /// Set until its exit, with its neighbours among that thread's calls, in order of entry.
        ThreadState* thread = nullptr;
        Call* earlier = nullptr;
        Call* later = nullptr;
        bool outlives_earlier_call = false;
        /// It was its thread's latest open call when its process or the input ended.
        bool is_latest_at_end = false;
        std::uint64_t callee_ns = 0;

        /// Set once it has left its lane without an exit.
        std::optional<std::int64_t> cut_time;
        Unfinished state = Unfinished::Running;
        model::ProcessEnd process_end;
        std::uint64_t self_ns = 0;
    };

    struct Lane {
        const Track* track = nullptr;
        std::vector<Call*> stack;
        /// How many calls, from the outermost, are in `open_calls_`. Nested exits need no index.
        std::size_t indexed = 0;
        std::int64_t time = earliest;
        /// Its origin's count of losses when the stack was last known to be right.
        std::uint64_t losses = 0;
    };

    struct OriginState {
        std::uint64_t losses = 0;
        /// The ends of the losses that the records have not reached yet.
        MinHeap<std::int64_t> losses_ahead;
        std::int64_t recorded_until = earliest;
    };

    struct ThreadState {
        Thread* thread = nullptr;
        OriginState* origin = nullptr;
        std::map<std::uint32_t, Lane> lanes;
        /// Most tracers use no other.
        Lane* lane_zero = nullptr;
        /// The last of its calls that await their exit.
        Call* latest = nullptr;
        /// The numbers of the tracks of resumed calls, after the time when each fell free.
        MinHeap<std::pair<std::int64_t, std::uint64_t>> spare_tracks;
        std::optional<KeptMark> last_mark;
    };

    ThreadState* find_thread(const model::Origin& origin, std::string_view token);
    void switch_thread(const model::Origin& origin, std::string_view token);
    ThreadState& thread_of(const model::Origin& origin, std::string_view token);
    ThreadState& add_thread(const model::Origin& origin, std::string_view token);
    bool retire(ThreadState& thread);
    Lane& lane_of(ThreadState& thread, std::uint32_t number)
    {
        return number == 0 && thread.lane_zero ? *thread.lane_zero : find_lane(thread, number);
    }
    Lane& find_lane(ThreadState& thread, std::uint32_t number);
    /// Those with open calls, of one process or of all, in order of appearance.
    std::vector<Lane*> busy_lanes(const Process* process);
    std::int64_t& latest_time_of(const Lane& lane);
    std::int64_t advance(Lane& lane, std::int64_t time);
    static std::uint64_t losses_until(OriginState& origin, std::int64_t time);
    void detect_restart(const Lane& lane, std::int64_t time, const model::CallEntry& entry);
    void cut_process(const Process& process, const model::ProcessEnd& end);
    void cut_all(Lane& lane, Unfinished why, const model::ProcessEnd& end = {});

    Call& hold_call(ThreadState& thread, const model::CallEntry& entry);
    void release(Call& call);
    void index(Lane& lane);
    Call* take_call(Lane& lane, const model::CallExit& exit);
    void note_crossing(Call& ending);
    SpanEnd pop(Lane& lane, SpanEnd end);
    void cut_innermost(Lane& lane, Unfinished why);
    void resume(const Call& call, SpanEnd end);
    void report_unfinished(const Call& call);

    Catalog& catalog_;
    SpanHandler& handler_;

    LiveTable<std::pair<std::uint32_t, base::TextKey>, ThreadState> threads_;
    ThreadState* latest_thread_ = nullptr;
    /// A thread that comes back after being retired starts no earlier than this.
    std::int64_t retired_until_ = earliest;
    std::vector<std::int64_t> latest_by_process_;
    std::deque<OriginState> origins_;

    std::deque<Call> calls_;
    std::vector<Call*> unused_;
    std::uint64_t entries_ = 0;
    std::size_t open_bytes_ = 0;
    model::OpenCalls<Call> open_calls_;

    std::uint64_t restarts_ = 0;
    std::string first_restart_;
};

} // namespace babelcall::analysis
