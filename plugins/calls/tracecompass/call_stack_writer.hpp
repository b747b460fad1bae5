#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "analysis/row_numbers.hpp"
#include "analysis/spans.hpp"
#include "formats/ctf/destination.hpp"
#include "step_queue.hpp"
#include "stream_pool.hpp"
#include "symbols.hpp"

namespace babelcall::plugin {

/// Writes spans as the function entries and exits of one trace, each track as a thread.
class CallStackWriter {
public:
    explicit CallStackWriter(ctf::Destination& destination);

    void begin(const analysis::Span& span);
    void end(const analysis::Span& span, const analysis::SpanEnd& end);
    void mark(const analysis::Track& track, std::int64_t time, const model::InstantEvent& mark);
    /// Says so in the environment, and with a last mark.
    void mark_input_stopped_early();

    /// Writes what waits in memory.
    void flush();
    /// Also writes the names, and the files that go with the trace.
    void finish(Naming naming, const analysis::Catalog& catalog);

    std::size_t function_count() const { return symbols_.count(); }
    /// About how many bytes have been written.
    std::uint64_t size() const { return size_; }

private:
    /// Keeps the steps of a track in order, and each span at least 1 ns long, since Trace Compass
    /// drops one that lasts no time.
    struct TrackClock {
        std::uint64_t earliest(const Step& step) const
        {
            return std::max({step.time, time, step.is_exit() ? earliest_exit : 0});
        }

        void advance(const Step& step, std::uint64_t new_time)
        {
            time = new_time;
            earliest_exit = step.is_entry() ? time + 1 : earliest_exit;
        }

        std::uint64_t time = 0;
        std::uint64_t earliest_exit = 0;
    };

    struct Row {
        std::int32_t pid = 0;
        std::string context;
        TrackClock queued;
        TrackClock written;
        StreamPool::Stream* stream = nullptr;
    };

    Row& row_of(const analysis::Track& track);
    template <typename PutDetails>
    void enqueue(const analysis::Track& track, std::int64_t time, std::uint32_t function,
                 ust::EventId id, PutDetails&& put_details);
    void write(const Step& step, std::string_view details);
    void write_names(Naming naming);
    void write_companions() const;

    ctf::Destination& destination_;
    ctf::TraceWriter& trace_;
    ctf::StreamClass stream_class_;
    StreamPool streams_;
    StepQueue queue_;
    Symbols symbols_;
    /// By the track's index.
    std::vector<Row> rows_;
    analysis::RowNumbers row_numbers_;
    ctf::UniqueNames row_names_;
    std::uint64_t first_time_ = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t last_time_ = 0;
    std::uint64_t size_ = 0;
};

} // namespace babelcall::plugin
