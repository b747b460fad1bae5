#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/mojo/records.hpp"

// The parts of a line, in every spelling that Austin has had. Results point into the line.
namespace babelcall::austin_text {

/// Removes blanks from both ends, and the byte order mark that joined files have at each seam.
std::string_view trim(std::string_view line);

/// `# key: value`
std::optional<model::Metadata> parse_metadata(std::string_view line);

/// `P7;T0:9;STACK 100`. Before Austin 3.6 there is no `0:`, and before 2.0 the line starts with
/// `Thread 9` or `Process 7;Thread 9`.
struct SampleLine {
    std::int64_t pid = 0;
    std::optional<std::int64_t> iid;
    std::string_view thread;
    /// Each frame starts with `;`.
    std::string_view stack;
    bool is_before_austin_2 = false;

    /// Time, or in memory mode memory.
    std::int64_t metric = 0;
    /// Whether it has full mode's `time,idle,memory`, or the `time allocated released` before 3.0.
    bool is_full = false;
    bool idle = false;
    std::int64_t memory = 0;

    /// A program may print `Thread 2 15`, so that alone is no sign of a profile.
    bool may_be_prose() const { return is_before_austin_2 && stack.empty() && thread.size() < 8; }
};

std::optional<SampleLine> parse_sample(std::string_view line);

/// Where the last `P7;T` begins, if not at the start: a sample may follow another program's output
/// or a torn sample. Otherwise `npos`.
std::size_t find_later_sample(std::string_view text);

/// The length of the first frame of a stack, with the `;` before it and any `;L12` after it.
std::size_t frame_length(std::string_view stack);
/// `file:function:12` or `file:function;L12`; before 3.0, `function (file);L12` or
/// `function (file:12)`.
std::optional<model::Frame> parse_frame(std::string_view text);
/// Whether a stack starts with one of the two spellings before 3.0.
bool is_before_austin_3(std::string_view stack);

/// `main;work 12`, as py-spy, perf and the flame graph scripts write.
bool is_folded_stack(std::string_view line);

} // namespace babelcall::austin_text
