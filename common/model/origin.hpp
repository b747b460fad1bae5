#pragma once

#include <cstdint>
#include <string>

#include "model/samples.hpp"

namespace babelcall::model {

/// The trace that a record came from. Threads, processes, tasks and call ids are local to it.
struct Origin {
    /// Counts from 0, in order of appearance.
    std::uint32_t index = 0;
    std::string name;
    /// The file or directory that was read, if that is known.
    std::string path;
    /// Set for LTTng traces.
    std::string hostname;
    /// Whether it says when its processes end, so that none is taken to have restarted.
    bool states_ends = false;

    // Set for profiles, even trimmed ones.
    int format_version = 0;
    std::string recorder_version;
    Mode mode = Mode::Unknown;
    std::int64_t interval_us = 0;
    /// Whether a sample's `iid` was recorded.
    bool numbers_interpreters = false;
    /// Whether a sample's `thread` is an id in hexadecimal, with nothing to mark it so.
    bool has_hexadecimal_threads = false;
};

/// Where and when a record arose.
struct Stamp {
    /// Lives as long as the decoder that found it.
    const Origin& origin;
    /// Nanoseconds since the Unix epoch.
    std::int64_t time;
    /// The record's thread as a number, which spares comparing its text. 0 if it has only that.
    std::uint64_t thread_number = 0;
};

/// A number for a thread of Linux, whose ids are below 2^32.
constexpr std::uint64_t thread_number(std::uint64_t pid, std::uint64_t tid)
{
    return (pid | tid) >> 32 == 0 ? pid << 32 | tid : 0;
}

} // namespace babelcall::model
