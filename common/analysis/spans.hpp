#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/record_handler.hpp"

// Spans on tracks: what every view draws from. Functions, processes, threads and tracks live as
// long as their SpanBuilder, and each `index` counts from 0. Text is clean (see text/clean.hpp).
namespace babelcall::analysis {

enum class FunctionKind : std::uint8_t {
    /// Its calls were recorded, not sampled.
    Traced,
    Python,
    Native,
    Kernel,
    /// Stands for the outer frames that a sampler could not read.
    Lost,
};

struct Function {
    std::uint32_t index = 0;
    FunctionKind kind = FunctionKind::Traced;
    std::string name;
    /// Empty if unknown.
    std::string file;
};

/// Two origins never share a process, even if they give the same pid.
struct Process {
    std::uint32_t index = 0;
    const model::Origin* origin = nullptr;
    std::optional<std::int64_t> pid;
};

struct Thread {
    std::uint32_t index = 0;
    const Process* process = nullptr;
    /// As the records spell it; it may be empty.
    std::string name;
    bool is_sampled = false;
    /// The Python interpreter that a sampled thread runs.
    std::int64_t iid = 0;
};

enum class TrackKind : std::uint8_t {
    Thread,
    /// Calls that do not nest within their thread's own track, or a second thread of one name.
    Lane,
    /// Where an asyncio task stands, whether or not it runs.
    Task,
};

/// A row on which spans nest.
struct Track {
    std::uint32_t index = 0;
    const Thread* thread = nullptr;
    TrackKind kind = TrackKind::Thread;
    /// Never empty, and not always unique.
    std::string name;
    std::uint64_t task_id = 0;
};

/// A recorded call, or a run of samples that share a frame.
struct Span {
    const Track* track = nullptr;
    const Function* function = nullptr;
    /// Nanoseconds since the Unix epoch.
    std::int64_t begin = 0;
    /// How many spans enclose it on its track.
    std::uint32_t depth = 0;

    // Only for calls.
    std::string_view call_id;
    std::string_view args;
    std::string_view kwargs;
    /// The call within which it began, if any.
    const Span* caller = nullptr;
    /// The rest of a call that was cut and whose exit came after all. Its end follows at once.
    bool is_resumed = false;
    /// At its entry; -1 if unknown.
    std::int32_t cpu = -1;

    bool is_call() const { return function->kind == FunctionKind::Traced; }
};

enum class SpanOutcome : std::uint8_t {
    Returned,
    Raised,
    /// The call has no exit yet, but can no longer stay on its track: its caller ended first
    /// (`longjmp`, a coroutine), or its exit may be among discarded events.
    Cut,
    /// The input ended. The span ends at the last record of its process.
    Unfinished,
    /// The samples moved on.
    Sampled,
};

struct SpanEnd {
    std::int64_t time = 0;
    SpanOutcome outcome = SpanOutcome::Sampled;
    /// The result or the exception.
    std::string_view value;
    /// The whole call's recorded duration if there is one; else the time from begin to end.
    std::uint64_t duration_ns = 0;
    bool is_duration_recorded = false;
    /// For calls, the duration less that of the callees. What a call does once it is cut is
    /// unknown, so a resumed span repeats the figure of its first part.
    std::uint64_t self_ns = 0;

    bool is_exit() const
    {
        return outcome == SpanOutcome::Returned || outcome == SpanOutcome::Raised;
    }
};

/// Why a call has no exit.
enum class Unfinished : std::uint8_t {
    /// It was still running when the input ended.
    Running,
    /// Its caller ended without it.
    Abandoned,
    /// Events were discarded while it ran, perhaps its exit too.
    MaybeDiscarded,
};

/// A place in a sampled stack.
struct Site {
    const Function* function = nullptr;
    std::int64_t line = 0;

    bool operator==(const Site&) const = default;
};

/// Outermost first.
using Sites = std::span<const Site>;

/// A sample in its place, for views that add up weights.
struct PlacedSample {
    const Track& track;
    /// The track of the running task, if any.
    const Track* task;
    /// The thread's frames, then those of the running task.
    Sites stack;
    /// How many sites, from the outermost, are those of this track's previous sample.
    std::size_t unchanged;
    /// What it covers. `begin` is never before the end of the track's previous sample.
    std::int64_t begin;
    std::int64_t end;
    const model::Sample& record;

    /// As recorded, so 0 in memory mode.
    std::uint64_t time_ns() const
    {
        constexpr std::int64_t longest_us = INT64_MAX / 1000;
        return static_cast<std::uint64_t>(std::clamp<std::int64_t>(record.time_us, 0, longest_us)) *
               1000;
    }
    std::uint64_t allocated_bytes() const
    {
        return record.memory_bytes > 0 ? static_cast<std::uint64_t>(record.memory_bytes) : 0;
    }
    std::uint64_t released_bytes() const
    {
        return record.memory_bytes < 0 ? -static_cast<std::uint64_t>(record.memory_bytes) : 0;
    }
};

/// Receives what a SpanBuilder makes. Spans and their text last for the call alone.
///
/// On one track, begins and ends nest, their times never decrease, and every begin gets its end by
/// `SpanBuilder::finish`. A span may last zero time.
///
/// Across tracks there is no order to rely on. Entries and exits come in the order of their
/// records, but these are learnt late:
/// - a sampled span's begin or end: by one sample's length, or by two rounds of its process when
///   the thread stops being sampled, or at `finish` when the whole process does;
/// - a cut after discarded events, a resumed span's begin, an unfinished span's end: by any time.
class SpanHandler {
public:
    virtual void on_begin(const Span&) {}
    virtual void on_end(const Span&, const SpanEnd&) {}
    /// An exit with no open entry. It has a track if it names its thread.
    virtual void on_orphan_exit(const model::Stamp&, const Track*, const model::CallExit&) {}
    /// At `finish`, once all spans have ended: each call without an exit, in order of entry.
    virtual void on_unfinished(const Span&, Unfinished) {}

    /// Follows the begins and ends that the sample caused.
    virtual void on_sample(const PlacedSample&) {}
    /// A task stands at a new place from this time on; at none if it has gone.
    virtual void on_task_position(const Track&, std::int64_t /*time*/, Sites) {}
    virtual void on_task_waiters(const Process&, const model::TaskWaiters&) {}

    // Records that make no span.
    virtual void on_exec(const model::Stamp&, const model::Exec&) {}
    virtual void on_depth_entry(const model::Stamp&, const model::DepthEntry&) {}
    virtual void on_edge(const model::Stamp&, const model::Edge&) {}
    virtual void on_malformed(const model::Stamp&, const model::Malformed&) {}
    virtual void on_metadata(const model::Stamp&, const model::Metadata&) {}
    virtual void on_loss(const model::Stamp&, const model::Loss&) {}

protected:
    ~SpanHandler() = default;
};

} // namespace babelcall::analysis
