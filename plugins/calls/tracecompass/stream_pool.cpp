#include "stream_pool.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace babelcall::plugin {

StreamPool::Stream::Stream(ctf::TraceWriter& trace, const ctf::StreamClass& type, std::uint64_t id)
    : writer{trace, type, id, fmt::format("calls_{}", id)}
{}

StreamPool::Stream& StreamPool::stream_for_late(std::uint64_t time)
{
    const auto found = std::partition_point(streams_.begin(), streams_.end(),
                                            [&](const Stream& each) { return each.time > time; });
    if (found != streams_.end()) {
        return *found;
    }
    return streams_.size() == most_streams
               ? streams_.back()
               : streams_.emplace_back(trace_, type_, streams_.size() + 1);
}

void StreamPool::flush()
{
    for (Stream& stream : streams_) {
        stream.writer.flush();
    }
}

} // namespace babelcall::plugin
