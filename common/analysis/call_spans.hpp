#pragma once

#include <deque>
#include <limits>
#include <queue>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/catalog.hpp"
#include "base/short_text.hpp"
#include "base/text_buffer.hpp"

namespace babelcall::analysis {

/// Pairs entries with exits, and keeps the calls of each track nested.
class CallSpans {
public:
    static constexpr std::size_t most_open_calls = 1'000'000;
    /// Ids and arguments of the open calls, together.
    static constexpr std::size_t most_open_bytes = std::size_t{512} << 20;

    CallSpans(Catalog& catalog, SpanHandler& handler) : catalog_{catalog}, handler_{handler} {}

    void enter(const model::Stamp& stamp, const model::CallEntry& entry);
    void exit(const model::Stamp& stamp, const model::CallExit& exit);
    void note_loss(const model::Stamp& stamp, const model::Loss& loss);
    /// Ends the spans that are still open.
    void end_spans();
    void report_unfinished();

private:
    static constexpr std::int64_t earliest = std::numeric_limits<std::int64_t>::min();

    template <typename Value>
    using MinHeap = std::priority_queue<Value, std::vector<Value>, std::greater<>>;

    struct Call {
        Span span;
        /// What the span's views refer to.
        base::TextBuffer text;
        std::uint64_t number = 0;
        Call* caller = nullptr;
        /// Its callees that are still held, and itself until its exit.
        std::uint32_t holders = 0;
        bool awaits_exit = false;
        std::uint64_t callee_ns = 0;
        /// The previous open call of its lane that has the same id.
        Call* namesake = nullptr;
        Unfinished state = Unfinished::Running;
        /// Set once it is cut.
        std::int64_t cut_time = 0;
        std::uint64_t self_ns = 0;
    };

    struct Lane {
        const Track* track = nullptr;
        std::vector<Call*> stack;
        /// How many calls, from the outermost, are in `by_id_`. Nested exits need no index.
        std::size_t indexed = 0;
        std::int64_t time = earliest;
        /// Its origin's count of losses when the stack was last known to be right.
        std::uint64_t losses = 0;
    };

    struct Losses {
        std::uint64_t count = 0;
        /// The ends of the ranges that the records have not reached yet.
        MinHeap<std::int64_t> ahead;
    };

    Lane& lane_of(const model::Stamp& stamp, std::string_view thread, std::uint32_t number);
    std::uint64_t losses_until(const model::Stamp& stamp);
    std::int64_t advance(Lane& lane, std::int64_t time);

    Call& hold_call(const model::CallEntry& entry);
    void release(Call* call);
    void index(Lane& lane);
    Call* take_call(Lane& lane, const model::CallExit& exit);

    SpanEnd pop(Lane& lane, SpanEnd end);
    void cut(Lane& lane, Unfinished why);
    void resume(const Call& call, SpanEnd end);

    Catalog& catalog_;
    SpanHandler& handler_;

    std::deque<Lane> lanes_;
    /// Origin, lane and thread.
    using LaneName = std::tuple<std::uint32_t, std::uint32_t, base::TextKey>;
    absl::flat_hash_map<LaneName, Lane*> lanes_by_name_;
    std::pair<LaneName, Lane*> latest_lane_;
    /// By thread: the tracks of resumed calls, and when each fell free.
    absl::flat_hash_map<const Thread*, MinHeap<std::pair<std::int64_t, std::uint32_t>>> spare_;
    std::vector<std::int64_t> latest_by_process_;
    std::vector<Losses> losses_by_origin_;

    std::deque<Call> calls_;
    std::vector<Call*> unused_;
    std::uint64_t entries_ = 0;
    std::size_t open_bytes_ = 0;
    /// The latest open call with each id.
    absl::flat_hash_map<std::pair<const Lane*, std::string>, Call*> by_id_;
    std::pair<const Lane*, std::string> probe_;
};

} // namespace babelcall::analysis
