#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "base/pool.hpp"
#include "base/short_text.hpp"
#include "formats/ouroboros/record_builder.hpp"
#include "formats/ouroboros/thread.hpp"
#include "formats/ouroboros/window.hpp"
#include "model/open_calls.hpp"

namespace babelcall::ouroboros {

struct TimedRecord {
    Record record;
    /// Nanoseconds since the Unix epoch.
    std::int64_t time = 0;
};

/// Pairs records, gives each a time and a lane, and sorts them. doc/events.md has the rule.
///
/// An entry's `t` is cut to the millisecond and an exit has no time, so records wait in a window
/// while later ones show where in its millisecond each entry must lie.
class Timeline {
public:
    static constexpr std::size_t default_window = 65536;

    /// `window` is a power of two.
    explicit Timeline(std::size_t window = default_window);

    /// Whether a record must be popped before another is pushed.
    bool has_due() { return is_earliest_settled() || is_full(); }
    /// Throws std::length_error past the limit on open calls. The record's text must last until
    /// `oldest()` has passed it.
    void push(const ParsedRecord& parsed);
    /// The earliest waiting record, which lasts until the next push or pop. There must be one.
    const TimedRecord& pop();
    /// The thread that the last popped exit names, if the timeline has no more use for it.
    std::unique_ptr<Thread> take_retired_thread() { return std::move(retired_thread_); }

    /// Records are numbered from 0. Those below `oldest` have all been popped.
    std::uint64_t oldest() const { return oldest_; }
    std::uint64_t pushed() const { return pushed_; }
    bool is_empty() const { return oldest_ == pushed_; }

    /// Promises that nothing will come before `time`. The timeline must be empty.
    void advance_to(std::int64_t time);

    std::uint64_t clock_steps_back() const { return corrector_.steps_back(); }

private:
    /// What follows the record fills one cache line, and is all that timing and sorting touch.
    struct alignas(64) Node : TimedRecord {
        Thread* thread = nullptr;
        /// Null unless this is an entry or a paired exit.
        Call* call = nullptr;
        /// The thread's next record.
        std::uint64_t next = no_record;
        union {
            /// For an entry, the end of its millisecond.
            std::int64_t latest = 0;
            /// For a paired exit, its `d`; negative if it has none.
            std::int64_t duration;
        };
        RecordedTime recorded;
        /// Only differences between these are used.
        std::uint32_t offset = 0;
        bool is_entry = false;
        bool is_popped = false;
    };

    /// A time for a record.
    struct Moment {
        std::int64_t time;
        std::uint64_t number;
    };

    Node& node(std::uint64_t number) const { return nodes_[number]; }

    bool is_full() const;
    Thread& thread_named(std::string_view token);
    void place_pending(std::optional<std::int64_t> following);
    void place_entry(Node& entry, std::optional<std::int64_t> following);
    void place_exit(Node& exit, std::uint64_t number);
    void append(Node& added, std::uint64_t number);
    void delay(std::uint64_t entry, std::int64_t time);
    void prefetch_after(std::uint64_t number) const;
    void sink_first_head();
    Node& earliest();
    bool is_earliest_settled();
    void finish_call(Node& exit);

    std::size_t window_;
    /// In file order. Numbers from `placed_` on have no time yet: an entry waits for the
    /// next one, which shows whether its own time slipped.
    Window<Node> nodes_;
    std::uint64_t oldest_ = 0;
    std::uint64_t placed_ = 0;
    std::uint64_t pushed_ = 0;

    /// A heap of each thread's first waiting record. Its time may have grown since.
    std::vector<Moment> heads_;
    std::vector<Moment> delays_;
    /// Moves that `delay` may still make; this keeps the whole linear in time.
    std::int64_t credit_ = 0;

    absl::flat_hash_map<base::TextKey, std::unique_ptr<Thread>> threads_;
    Thread* last_thread_ = nullptr;
    /// Keeps the token of the last popped exit alive.
    std::unique_ptr<Thread> retired_thread_;
    /// For records that belong to no thread.
    Thread unattached_;
    base::Pool<Call> calls_;
    model::OpenCalls<Call> open_calls_;
    /// Of the tokens of `threads_`.
    std::size_t token_bytes_ = 0;
    ClockCorrector corrector_;

    /// Nothing may be placed before `floor_`. What lies before `horizon_` need not wait.
    std::int64_t floor_ = 0;
    std::int64_t horizon_ = 0;
    std::int64_t high_ = 0;
    /// The finest so far; 0 before the first time.
    std::int64_t resolution_ = 0;
};

} // namespace babelcall::ouroboros
