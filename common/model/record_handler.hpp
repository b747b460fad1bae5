#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/calls.hpp"
#include "model/notes.hpp"
#include "model/samples.hpp"

namespace babelcall::model {

/// The trace that a record came from. Threads, processes, tasks and call ids are local to it.
struct Origin {
    /// Counts from 0, in order of appearance.
    std::uint32_t index = 0;
    std::string name;
    /// Set for LTTng traces.
    std::string hostname;

    // Set for profiles, even trimmed ones.
    int mojo_version = 0;
    Mode mode = Mode::Unknown;
    std::int64_t interval_us = 0;
    std::string austin_version;
};

/// Where and when a record arose.
struct Stamp {
    /// Lives as long as the Reader.
    const Origin& origin;
    /// Nanoseconds since the Unix epoch.
    std::int64_t time;
};

/// Events that a tracer lost, from the stamp's time to `until`.
struct Loss {
    /// Whether `count` is of whole packets, each with any number of events.
    bool whole_packets;
    std::optional<std::uint64_t> count;
    std::int64_t until;
};

/// Receives the records that a Reader finds in messages.
class RecordHandler {
public:
    virtual void on_call_entry(const Stamp&, const CallEntry&) {}
    virtual void on_call_exit(const Stamp&, const CallExit&) {}
    virtual void on_exec(const Stamp&, const Exec&) {}
    virtual void on_depth_entry(const Stamp&, const DepthEntry&) {}
    virtual void on_edge(const Stamp&, const Edge&) {}
    virtual void on_other(const Stamp&, const Other&) {}
    virtual void on_malformed(const Stamp&, const Malformed&) {}

    virtual void on_metadata(const Stamp&, const Metadata&) {}
    virtual void on_sample(const Stamp&, const Sample&) {}
    virtual void on_task_stack(const Stamp&, const TaskStack&) {}
    virtual void on_task_waiters(const Stamp&, const TaskWaiters&) {}

    virtual void on_loss(const Stamp&, const Loss&) {}

protected:
    ~RecordHandler() = default;
};

} // namespace babelcall::model
