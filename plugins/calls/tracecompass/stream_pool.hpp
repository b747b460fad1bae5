#pragma once

#include <cstdint>
#include <deque>

#include "formats/ctf/stream_writer.hpp"
#include "formats/ctf/trace_writer.hpp"

namespace babelcall::plugin {

/// Spreads events that are nearly in order over as few streams as can each be in order. A stream
/// for each thread would not do: readers open them all at once.
class StreamPool {
public:
    struct Stream {
        Stream(ctf::TraceWriter& trace, const ctf::StreamClass& type, std::uint64_t id);

        ctf::StreamWriter writer;
        /// Of its latest event; the caller sets it.
        std::uint64_t time = 0;
    };

    /// Stream ids count from 1.
    StreamPool(ctf::TraceWriter& trace, const ctf::StreamClass& type) : trace_{trace}, type_{type}
    {}

    /// The stream that has come furthest without passing `time`. Once the pool is full there may
    /// be none, and this gives the one that has passed it least.
    Stream& stream_for(std::uint64_t time)
    {
        return !streams_.empty() && streams_.front().time <= time ? streams_.front()
                                                                  : stream_for_late(time);
    }

    void flush();

private:
    static constexpr std::size_t most_streams = 128;

    Stream& stream_for_late(std::uint64_t time);

    ctf::TraceWriter& trace_;
    const ctf::StreamClass& type_;
    /// Each is behind the one before.
    std::deque<Stream> streams_;
};

} // namespace babelcall::plugin
