#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// What a call tracer says. Views last until the next record. `line` is the line of the input file,
// or 0 if the input is not text.
namespace babelcall::model {

enum class Outcome : std::uint8_t { Returned, Raised };

/// Where a function is defined. A decoder keeps one for each place from which the function is
/// called, at an address that never changes, since that address pairs calls that have no id.
struct CallSite {
    /// Empty, and 0, if unknown.
    std::string_view file;
    std::int64_t line = 0;
};

struct CallEntry {
    /// Empty if the tracer gives none. Not unique: forked C and C++ processes draw the same ids.
    std::string_view call_id;
    std::string_view thread;
    std::string_view function;
    std::string_view args;
    std::string_view kwargs;
    std::int32_t cpu = -1;
    /// Calls nest within one thread and lane.
    std::uint32_t lane = 0;
    std::uint64_t line = 0;
    /// As a text input spells it.
    std::string_view recorded_time;
    const CallSite* site = nullptr;
};

/// One with no id, function or site ends its thread's innermost call.
struct CallExit {
    std::string_view call_id;
    /// Empty for an orphan: an exit whose entry the file does not hold.
    std::string_view thread;
    std::string_view function;
    std::string_view value;
    Outcome outcome = Outcome::Returned;
    std::uint64_t duration_ns = 0;
    std::uint32_t lane = 0;
    bool has_duration = true;
    std::uint64_t line = 0;
    /// Only old writers put a time on exits.
    std::string_view recorded_time;
    const CallSite* site = nullptr;
};

enum class CutCause : std::uint8_t { CallerEnded, ProcessEnded };

/// An open call will not return. It stands in for the record that showed this, where a filter has
/// dropped that.
struct CallCut {
    /// The name of the call's origin.
    std::string_view input;
    std::string_view thread;
    std::uint32_t lane = 0;
    std::string_view call_id;
    std::string_view function;
    CutCause cause = CutCause::CallerEnded;
};

/// A command that the tracer ran, and that has ended.
struct Exec {
    std::span<const std::string_view> command;
    /// Negative after a signal.
    std::int64_t exit_code = 0;
    bool has_exit_code = true;
    std::string_view standard_output;
    std::string_view standard_error;
    std::uint64_t line = 0;
};

/// An entry from a tracer's cheapest mode, which has no id, time, thread or exit.
struct DepthEntry {
    std::string_view function;
    std::int64_t depth = 0;
    std::int32_t cpu = -1;
    std::uint64_t line = 0;
};

/// A call graph edge, with no time.
struct Edge {
    std::string_view caller;
    std::string_view callee;
    std::uint64_t line = 0;
};

} // namespace babelcall::model
