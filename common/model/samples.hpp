#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "model/frames.hpp"

// What a sampling profiler says. Frames live as long as their FrameTable; every other view lasts
// until the next record.
namespace babelcall::model {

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
    /// Some samplers write a sample for each task of a thread in every round. This many of the last
    /// frames are then the task's, and are in its own reports too.
    std::size_t task_frames = 0;

    std::uint64_t time_ns() const
    {
        constexpr std::int64_t longest_us = INT64_MAX / 1000;
        return static_cast<std::uint64_t>(std::clamp<std::int64_t>(time_us, 0, longest_us)) * 1000;
    }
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

} // namespace babelcall::model
