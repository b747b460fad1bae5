#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// What a tracer says of threads and of itself. `thread` is spelt as in that thread's calls.
namespace babelcall::model {

/// Any other event of a thread, such as a log message or a lock being taken.
struct InstantEvent {
    std::string_view thread;
    std::string_view name;
    std::string_view text;
};

/// The name that a program gave one of its threads.
struct ThreadName {
    std::string_view thread;
    std::string_view name;
};

/// A thread has ended, so no open call of this lane will return. Its other lanes may be fibers
/// that go on elsewhere.
struct ThreadEnd {
    std::string_view thread;
    std::uint32_t lane = 0;
};

/// A process runs a program: its first, or another after `exec`.
struct ProcessStart {
    std::int64_t pid = 0;
    std::string_view command;
};

enum class EndCause : std::uint8_t {
    /// The process was found to run another program, so it ended at some time before this.
    Replaced,
    Exec,
    Exit,
    Signal,
    Unknown,
};

/// No open call of this process will return. Later calls may bear the same pid.
struct ProcessEnd {
    std::int64_t pid = 0;
    EndCause cause = EndCause::Replaced;
    /// The exit code, or the signal.
    std::int32_t code = 0;
    /// How long its threads ran, and waited for a processor; -1 if unknown.
    std::int64_t cpu_ns = -1;
    std::int64_t cpu_wait_ns = -1;
};

/// What a recorder knows to be missing, and cannot count.
struct Unrecorded {
    std::string_view what;
};

/// An option of the recorder's that decided what the recording holds, as its command line has it.
struct RecorderOption {
    std::string_view name;
    std::string_view value;
};

/// Events that a tracer lost, from the stamp's time to `until`.
struct Loss {
    /// Whether `count` is of whole packets, each with any number of events.
    bool whole_packets;
    std::optional<std::uint64_t> count;
    std::int64_t until;
    /// Empty if they may be any thread's.
    std::string_view thread;
};

} // namespace babelcall::model
