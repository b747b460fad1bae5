#include "analysis/sampled_track.hpp"

#include <algorithm>

#include "base/time.hpp"

namespace babelcall::analysis {

Span SampledTrack::innermost() const
{
    return {track_,
            open_.back().site.function,
            open_.back().begin,
            static_cast<std::uint32_t>(open_.size() - 1),
            0,
            open_.back().site.line};
}

void SampledTrack::end_others(Sites stack, std::int64_t time, SpanHandler& handler)
{
    time_ = std::max(time_, time);
    const std::size_t most_kept = std::min(open_.size(), stack.size());
    std::size_t kept = 0;
    while (kept < most_kept && open_[kept].site.function == stack[kept].function) {
        ++kept;
    }
    while (open_.size() > kept) {
        const Span span = innermost();
        open_.pop_back();
        handler.on_end(span, {time_, SpanOutcome::Sampled, {}, base::elapsed(span.begin, time_)});
    }
}

void SampledTrack::move_to(Sites stack, std::int64_t time, SpanHandler& handler)
{
    end_others(stack, time, handler);
    for (const Site& site : stack.subspan(open_.size())) {
        open_.push_back({site, time_});
        handler.on_begin(innermost());
    }
}

} // namespace babelcall::analysis
