#pragma once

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
    /// Where it is defined; 0 if unknown, as it is for a sampled function.
    std::int64_t line = 0;
    /// What the name was demangled from, if anything.
    std::string symbol;
    /// The name without a return type, template arguments or parameters.
    std::string qualified_name;
    /// It is one of the blocking functions that the recorder wraps.
    bool is_wait = false;
};

/// Two origins never share a process, even if they give the same pid.
struct Process {
    std::uint32_t index = 0;
    const model::Origin* origin = nullptr;
    std::optional<std::int64_t> pid;
};

struct Thread {
    const Process* process = nullptr;
    /// As the records spell it; it may be empty.
    std::string_view name;
    /// What its program calls it, if that is known.
    const std::string* given_name = nullptr;
    /// The Python interpreter that a sampled thread runs.
    std::int64_t iid = 0;
    std::uint32_t index = 0;
    bool is_sampled = false;
    /// Set once a call has returned after an earlier one that it began within, as coroutines do.
    /// Nesting then proves nothing, so the thread's callers are only inferred.
    bool calls_cross = false;
};

enum class TrackKind : std::uint8_t {
    Thread,
    /// Calls that do not nest within their thread's own track.
    Lane,
    /// The rest of calls that were cut.
    Resumed,
    /// Another sampled thread of the same name.
    Namesake,
    /// Where an asyncio task stands, whether or not it runs. The track is a TaskTrack.
    Task,
};

/// A row on which spans nest.
struct Track {
    const Thread* thread = nullptr;
    /// Among its thread's tracks of that kind. For a task, its id.
    std::uint64_t number = 0;
    std::uint32_t index = 0;
    TrackKind kind = TrackKind::Thread;
};

struct TaskTrack : Track {
    /// Empty if unknown.
    std::string name;
};

/// A recorded call, or a run of samples that share a frame.
struct Span {
    const Track* track = nullptr;
    const Function* function = nullptr;
    /// Nanoseconds since the Unix epoch.
    std::int64_t begin = 0;
    /// How many spans enclose it on its track.
    std::uint32_t depth = 0;
    /// For a call: a small number for tables, which is its own while it is open or awaits a late
    /// exit.
    std::uint32_t slot = 0;

    /// Where a call's function is defined, or a run's first sample stood; 0 if unknown.
    std::int64_t source_line = 0;

    // Only for calls.
    /// Counts entries from 0.
    std::uint64_t number = 0;
    std::string_view call_id;
    std::string_view args;
    std::string_view kwargs;
    /// The call within which it began, if any.
    const Span* caller = nullptr;
    /// The line that made it, if that is known.
    const model::SourceLocation* called_at = nullptr;
    /// The rest of a call that was cut and whose exit came after all. Its end follows at once.
    bool is_resumed = false;
    /// At its entry; -1 if unknown.
    std::int32_t cpu = -1;
    /// That of its records, which a resumed span's track does not show.
    std::uint32_t lane = 0;

    bool is_call() const { return function->kind == FunctionKind::Traced; }
};

enum class SpanOutcome : std::uint8_t {
    Returned,
    Raised,
    /// The call has no exit yet, but can no longer stay on its track: its caller ended first
    /// (`longjmp`, a coroutine) or its process did, or its exit may be among discarded events.
    Cut,
    /// The input ended, and the span ends with its recording.
    Unfinished,
    /// The samples moved on.
    Sampled,
};

/// Why a call has no exit.
enum class Unfinished : std::uint8_t {
    /// It was still running when the input ended.
    Running,
    /// Its caller ended without it.
    Abandoned,
    /// Events were discarded while it ran, perhaps its exit too.
    MaybeDiscarded,
    /// Its process ended, or ran another program.
    ProcessEnded,
    ThreadEnded,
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
    /// For a call that is cut or unfinished.
    Unfinished state = Unfinished::Running;
    /// The exit has no record of its own. A later one showed that a jump had left the call.
    bool is_inferred = false;

    bool is_exit() const
    {
        return outcome == SpanOutcome::Returned || outcome == SpanOutcome::Raised;
    }
};

struct UnfinishedCall {
    Unfinished state;
    /// From its entry until it was cut, or else until the recording ended.
    std::uint64_t open_ns;
    /// How its process ended, if that is the state.
    model::ProcessEnd process_end;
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
    const TaskTrack* task;
    /// The thread's frames, then those of the running task.
    Sites stack;
    /// How many sites, from the outermost, are those of this track's previous sample.
    std::size_t unchanged;
    /// What it covers. `begin` is never before the end of the track's previous sample.
    std::int64_t begin;
    std::int64_t end;
    const model::Sample& record;

    /// As recorded, so 0 in memory mode.
    std::uint64_t time_ns() const { return record.time_ns(); }
    std::uint64_t allocated_bytes() const
    {
        return record.memory_bytes > 0 ? static_cast<std::uint64_t>(record.memory_bytes) : 0;
    }
    std::uint64_t released_bytes() const
    {
        return record.memory_bytes < 0 ? -static_cast<std::uint64_t>(record.memory_bytes) : 0;
    }
};

/// The time that a task spent at one place without running.
struct Await {
    const Thread& thread;
    /// The task's own frames.
    Sites stack;
    std::uint64_t time_ns;
    /// How many samples of its thread that time is made of.
    std::uint64_t samples;
};

/// Receives spans, and what else stands on the tracks of calls. A call's span lasts until its end;
/// all else, and its text, for the handler's call alone.
///
/// On one track, begins and ends nest, their times never decrease, and every begin gets its end by
/// `finish`. A span may last zero time.
///
/// Across tracks there is no order to rely on. Entries and exits come in the order of their
/// records, but these are learnt late:
/// - a sampled span's begin or end: by one sample's length or a bridged gap's, by two rounds of its
///   process when the thread stops being sampled, or at `finish` when the whole process does;
/// - a cut after discarded events, a resumed span's begin, an unfinished span's end: by any time.
class TrackHandler {
public:
    virtual void on_begin(const Span&) {}
    virtual void on_end(const Span&, const SpanEnd&) {}
    /// An exit with no open entry. It has a track if it names its thread.
    virtual void on_orphan_exit(const model::Stamp&, const Track*, const model::CallExit&) {}
    /// Each call without an exit: at `finish`, in order of entry, once all spans have ended; or as
    /// soon as it is cut, if it has no id.
    virtual void on_unfinished(const Span&, const UnfinishedCall&) {}
    /// The thread's `calls_cross` has just been set. Each of its lanes gets this.
    virtual void on_calls_cross(const Track&) {}
    virtual void on_instant_event(const Track&, std::int64_t /*time*/, const model::InstantEvent&)
    {}
    /// Nothing is open on the track, and its thread or task may have ended: keep only its totals.
    virtual void on_track_idle(const Track&) {}

protected:
    ~TrackHandler() = default;
};

/// Receives all that a SpanBuilder makes.
class SpanHandler : public TrackHandler {
public:
    /// Follows the begins and ends that the sample caused. Spans may stay open over one that has
    /// no frames.
    virtual void on_sample(const PlacedSample&) {}
    /// A task stands at a new place from this time on; at none if it has gone.
    virtual void on_task_position(const TaskTrack&, std::int64_t /*time*/, Sites) {}
    /// Comes when the task moves on, or at `finish`.
    virtual void on_await(const Await&) {}
    virtual void on_task_waiters(const Process&, const model::TaskWaiters&) {}

    // Records that make no span.
    virtual void on_command_run(const model::Stamp&, const model::CommandRun&) {}
    virtual void on_depth_entry(const model::Stamp&, const model::DepthEntry&) {}
    virtual void on_edge(const model::Stamp&, const model::Edge&) {}
    virtual void on_malformed(const model::Stamp&, const model::Malformed&) {}
    virtual void on_metadata(const model::Stamp&, const model::Metadata&) {}
    virtual void on_process_start(const Process&, const model::ProcessStart&) {}
    virtual void on_process_end(const Process&, const model::ProcessEnd&) {}
    virtual void on_unrecorded(const model::Stamp&, const model::Unrecorded&) {}
    virtual void on_recorder_option(const model::Stamp&, const model::RecorderOption&) {}
    virtual void on_loss(const model::Stamp&, const model::Loss&) {}

protected:
    ~SpanHandler() = default;
};

} // namespace babelcall::analysis
