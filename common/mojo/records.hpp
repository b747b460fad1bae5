#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

// What a profile says. Text is clean (see io/text.hpp). Frames live as long as their FrameTable;
// every other view lasts until the next record.
namespace babelcall::mojo {

enum class FrameKind : std::uint8_t { Python, Native, Kernel };

struct Frame {
    std::string_view function;
    std::string_view filename;
    std::int64_t line = 0;
    std::int64_t line_end = 0;
    std::int64_t column = 0;
    std::int64_t column_end = 0;
    FrameKind kind = FrameKind::Python;
    /// Counts from 0 within a FrameTable.
    std::uint32_t id = 0;
};

/// Outermost first. Frames of one table are equal exactly when their addresses are.
using Frames = std::span<const Frame* const>;

struct Metadata {
    std::string_view key;
    std::string_view value;
};

struct Sample {
    std::int64_t pid = 0;
    std::int64_t iid = 0;
    std::string_view thread;
    /// The span that ends at this sample; 0 in memory mode.
    std::int64_t time_us = 0;
    std::int64_t memory_bytes = 0;
    bool gc = false;
    bool idle = false;
    bool invalid = false;
    /// The running asyncio task, whose frames continue `frames`; 0 if none.
    std::uint64_t task_id = 0;
    /// Within one profile, equal ids mean equal stacks. Equal stacks may have different ids.
    std::uint64_t stack_id = 0;
    Frames frames;
};

/// Comes just before the sample that carried it, at the same time.
struct TaskStack {
    std::int64_t pid = 0;
    std::string_view thread;
    std::uint64_t task_id = 0;
    std::string_view name;
    /// Empty when the task has gone.
    Frames frames;
};

struct TaskWaiters {
    std::int64_t pid = 0;
    std::uint64_t task_id = 0;
    /// The whole new set of tasks that await this one.
    std::span<const std::uint64_t> waiters;
};

using Record = std::variant<Metadata, Sample, TaskStack, TaskWaiters>;

/// Which metrics samples carry.
enum class Mode : std::uint8_t { Unknown, Wall, Cpu, Memory, Full };

/// The value of the `mode` metadata.
constexpr std::string_view name_of(Mode mode)
{
    constexpr std::array names{"unknown", "wall", "cpu", "memory", "full"};
    return names.at(static_cast<std::size_t>(mode));
}

constexpr Mode parse_mode(std::string_view text)
{
    for (const Mode mode : {Mode::Wall, Mode::Cpu, Mode::Memory, Mode::Full}) {
        if (text == name_of(mode)) {
            return mode;
        }
    }
    return Mode::Unknown;
}

} // namespace babelcall::mojo
