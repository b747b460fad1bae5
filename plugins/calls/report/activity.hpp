#pragma once

#include <absl/container/btree_map.h>

#include "report/report.hpp"

namespace babelcall::plugin::report {

InFlightRow in_flight_row(const analysis::Span& span, analysis::Unfinished state,
                          std::uint64_t open_ns);

/// Follows what each thread is doing, which a report needs only while its input still runs.
class Activity {
public:
    void on_begin(const analysis::Span& span);
    void on_end(const analysis::Span& span, const analysis::SpanEnd& end);
    void on_unfinished(const analysis::Span& span) { open_calls_.erase(span.number); }
    void note_time(const analysis::Track& track, std::int64_t time);
    void on_sample(const analysis::PlacedSample& sample);
    void on_track_idle(const analysis::Track& track);

    /// The input has been silent for `quiet_ns`, during which its open calls went on.
    std::vector<InFlightRow> open_calls(std::uint64_t quiet_ns) const;
    /// Where the threads stand that were sampled since the last call, or else in the batch before.
    std::vector<PositionRow> take_positions();

private:
    /// By their number.
    absl::btree_map<std::uint64_t, InFlightRow> open_calls_;
    absl::flat_hash_map<const model::Origin*, std::int64_t> latest_times_;
    /// By the track's index.
    absl::btree_map<std::uint32_t, PositionRow> positions_;
    bool are_positions_taken_ = false;
};

} // namespace babelcall::plugin::report
