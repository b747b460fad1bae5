// The part of CallSpans that deals with calls that return out of order, as coroutines do.

#include <algorithm>
#include <utility>

#include "analysis/call_spans.hpp"

namespace babelcall::analysis {

void CallSpans::note_crossing(OpenCall& ending)
{
    if (ending.later) {
        ending.later->outlives_earlier_call = true;
    }
    if (ending.outlives_earlier_call && !std::exchange(ending.thread->thread->calls_cross, true)) {
        for (const auto& [number, lane] : ending.thread->lanes) {
            handler_->on_calls_cross(*lane.track);
        }
    }
}

void CallSpans::resume(const OpenCall& call, SpanEnd end)
{
    if (call.is_left_out) {
        return;
    }
    Span rest = call.span;
    rest.begin = call.cut_time.value_or(end.time);
    auto& spare = call.thread->spare_tracks;
    std::uint64_t number = spare.size() + 1;
    if (!spare.empty() && spare.top().first <= rest.begin) {
        number = spare.top().second;
        spare.pop();
    }
    spare.emplace(end.time, number);
    rest.track = &catalog_->track(*call.thread->thread, TrackKind::Resumed, number);
    rest.depth = 0;
    rest.is_resumed = true;
    end.self_ns = std::min(call.self_ns, end.duration_ns);
    handler_->on_begin(rest);
    handler_->on_end(rest, end);
}

} // namespace babelcall::analysis
