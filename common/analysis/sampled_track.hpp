#pragma once

#include <limits>
#include <vector>

#include "analysis/spans.hpp"

namespace babelcall::analysis {

/// Turns a succession of stacks into spans: one lasts while its function and callers stay.
class SampledTrack {
public:
    explicit SampledTrack(const Track& track) : track_{&track} {}

    const Track& track() const { return *track_; }
    bool has_open_spans() const { return !open_.empty(); }

    /// Ends the spans that are not in `stack`. A time before the previous one counts as that one.
    void end_others(Sites stack, std::int64_t time, SpanHandler& handler);
    /// The same, and begins those that are missing.
    void move_to(Sites stack, std::int64_t time, SpanHandler& handler);

private:
    struct OpenSpan {
        Site site;
        std::int64_t begin;
    };

    Span innermost() const;

    const Track* track_;
    std::vector<OpenSpan> open_;
    std::int64_t time_ = std::numeric_limits<std::int64_t>::min();
};

} // namespace babelcall::analysis
