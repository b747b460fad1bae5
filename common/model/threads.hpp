#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// What a tracer says of threads and of itself. `thread` is spelt as in that thread's calls.
namespace babelcall::model {

/// Any other event of a thread, such as a log message or a lock being taken.
struct Mark {
    std::string_view thread;
    std::string_view name;
    std::string_view text;
};

/// The name that a program gave one of its threads.
struct ThreadName {
    std::string_view thread;
    std::string_view name;
};

/// No open call of this process will return, as after `exec`. Later calls may bear the same pid.
struct ProcessEnd {
    std::int64_t pid = 0;
};

/// Events that a tracer lost, from the stamp's time to `until`.
struct Loss {
    /// Whether `count` is of whole packets, each with any number of events.
    bool whole_packets;
    std::optional<std::uint64_t> count;
    std::int64_t until;
};

} // namespace babelcall::model
