#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// What a call tracer says. Views last until the next record. `line` is the line of the input file,
// or 0 if the input is not text.
namespace babelcall::model {

enum class Outcome : std::uint8_t { Returned, Raised };

struct CallEntry {
    /// Not unique: forked C and C++ processes draw the same ids.
    std::string_view call_id;
    std::string_view thread;
    std::string_view function;
    std::string_view args;
    std::string_view kwargs;
    std::int32_t cpu = -1;
    /// Calls nest within one thread and lane.
    std::uint32_t lane = 0;
    std::uint64_t line = 0;
    /// The record's `t`; empty for a native recording.
    std::string_view recorded_time;
};

struct CallExit {
    std::string_view call_id;
    /// Empty for an orphan: an exit whose entry the file does not hold.
    std::string_view thread;
    std::string_view function;
    std::string_view value;
    Outcome outcome = Outcome::Returned;
    std::uint64_t duration_ns = 0;
    std::uint32_t lane = 0;
    std::uint64_t line = 0;
    bool has_duration = true;
    /// Only old writers put a `t` on exits.
    std::string_view recorded_time;
};

/// A command that `ouroboros execute` ran.
struct Exec {
    std::span<const std::string_view> command;
    /// Negative after a signal.
    std::int64_t exit_code = 0;
    bool has_exit_code = true;
    std::string_view standard_output;
    std::string_view standard_error;
    std::uint64_t line = 0;
};

/// An entry from the C runtime's minimal mode, which has no id, time, thread or exit.
struct DepthEntry {
    std::string_view function;
    std::int64_t depth = 0;
    std::int32_t cpu = -1;
    std::uint64_t line = 0;
};

/// A call graph edge from the kernel runtime.
struct Edge {
    std::string_view caller;
    std::string_view callee;
    std::uint64_t line = 0;
};

} // namespace babelcall::model
