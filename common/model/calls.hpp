#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

// What a call tracer says. Views last until the next record. `input_line` is the line of the input
// file, or 0 if the input is not text.
namespace babelcall::model {

enum class Outcome : std::uint8_t { Returned, Raised };

/// Where a function is defined, or a call was made. A decoder keeps one for each, at an address
/// that never changes.
struct SourceLocation {
    /// Empty, and 0, if unknown.
    std::string_view file;
    std::int64_t line = 0;
    /// Of a function whose name was demangled.
    std::string_view symbol;
};

// The recorder gives these as the files of the blocking functions that it wraps. The first argument
// of a wait for a lock is that lock.
inline constexpr std::string_view wait_file = "<wait>";
inline constexpr std::string_view lock_file = "<lock>";
// Its keyword arguments are the thread that held the lock, and each lock that its own thread held.
inline constexpr std::string_view held_by_key = "held_by=";
inline constexpr std::string_view holding_key = "holding=";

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
    std::uint64_t input_line = 0;
    /// As a text input spells it.
    std::string_view recorded_time;
    const SourceLocation* source = nullptr;
    const SourceLocation* called_at = nullptr;
};

/// One with no id or function ends its thread's innermost call.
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
    std::uint64_t input_line = 0;
    /// Only old writers put a time on exits.
    std::string_view recorded_time;
};

/// A function of instrumented code. It lasts as long as its decoder.
struct NativeFunction {
    /// Counts from 0, in order of appearance.
    std::uint32_t index = 0;
    std::string_view name;
    SourceLocation source;
    /// Part of Babelcall's own headers, which older ones let the compiler instrument. Its calls are
    /// left out.
    bool is_ours = false;
    /// Whether one stack frame of it may hold two calls of a function, as when the compiler has
    /// inlined recursion. It may read debug information, so it is asked only when that matters.
    std::function<bool()> may_recur_in_frame = [] { return true; };
    /// Set by whoever first finds a mark of its own name in one of its calls.
    mutable bool is_marked = false;
};

/// What an instrumented function's entry and exit have in common.
struct FunctionKey {
    /// 0 in an exit that ends the innermost call, whichever that is.
    std::uint64_t address = 0;
    /// Where it returns to; an inlined call has its host's. 0 if the tracer does not say.
    std::uint64_t call_site = 0;

    bool operator==(const FunctionKey&) const = default;
};

/// A function that is marked as well as instrumented has each call twice, one inside the other,
/// unless its tracer has made them one.
enum class OwnMark : std::uint8_t {
    None,
    /// One may follow, and is then left out.
    Possible,
    /// The mark has the values, so this call is the one left out.
    Follows,
};

struct FunctionEntry {
    const NativeFunction& function;
    std::string_view thread;
    std::uint32_t lane = 0;
    OwnMark own_mark = OwnMark::None;
    FunctionKey key;
    /// The address of the function that holds the call site, or 0 if that is unknown.
    std::uint64_t caller = 0;
    const SourceLocation* called_at = nullptr;
    std::string_view args;
    std::string_view kwargs;
};

struct FunctionExit {
    /// Only an orphan needs it, and it may be null.
    const NativeFunction* function = nullptr;
    std::string_view thread;
    std::uint32_t lane = 0;
    Outcome outcome = Outcome::Returned;
    FunctionKey key;
    std::string_view value;
};

/// The value of a call that never came to its own end.
inline constexpr std::string_view left_by_jump = "(left by a jump)";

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
struct CommandRun {
    std::span<const std::string_view> command;
    /// Negative after a signal.
    std::int64_t exit_code = 0;
    bool has_exit_code = true;
    std::string_view standard_output;
    std::string_view standard_error;
    std::uint64_t input_line = 0;
};

/// An entry from a tracer's cheapest mode, which has no id, time, thread or exit.
struct DepthEntry {
    std::string_view function;
    std::int64_t depth = 0;
    std::int32_t cpu = -1;
    std::uint64_t input_line = 0;
};

/// A call graph edge, with no time.
struct Edge {
    std::string_view caller;
    std::string_view callee;
    std::uint64_t input_line = 0;
};

} // namespace babelcall::model
