#pragma once

#include <map>
#include <optional>

#include "bt2/logger.hpp"
#include "bt2/stream_writer.hpp"
#include "events/origins.hpp"
#include "select/event_chooser.hpp"

namespace babelcall::plugin {

/// A filter cannot add event classes to its input's traces, so the events that it makes go to
/// traces of their own: one for the named calls of each origin, and one for all cuts.
class MadeStreams {
public:
    /// All three are only remembered here.
    MadeStreams(bt2::Iterator& output, const events::Origins& origins, const bt2::Logger& log)
        : output_{output}, origins_{origins}, log_{log}
    {}

    void send(const model::Stamp& stamp, const NamedEvent& event);
    void send(const model::Stamp& stamp, const model::CallCut& cut);
    /// A message of the input goes out at this time, so no later event may be earlier.
    void advance_to(std::int64_t time) { time_ = std::max(time_, time); }
    void close_packets();
    void end();

private:
    bt2::StreamWriter& stream_of(const model::Origin& origin);

    bt2::Iterator& output_;
    const events::Origins& origins_;
    const bt2::Logger& log_;
    /// By origin.
    std::map<std::uint32_t, bt2::StreamWriter> named_;
    std::optional<bt2::StreamWriter> cuts_;
    std::int64_t time_ = 0;
    bool has_warned_ = false;
};

} // namespace babelcall::plugin
