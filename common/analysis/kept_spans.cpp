#include "analysis/kept_spans.hpp"

#include "base/grown_to.hpp"
#include "base/time.hpp"

namespace babelcall::analysis {

[[gnu::always_inline]] inline KeptSpans::KeptTrack& KeptSpans::kept(KeptTrack& track)
{
    const Thread& thread = *track.given->thread;
    if (!track.track) [[unlikely]] {
        track.thread = &catalog_.traced_thread(*thread.process->origin, thread.name);
        track.thread->calls_cross |= thread.calls_cross;
        track.track = &catalog_.track(*track.thread, track.given->kind, track.given->number);
    }
    track.thread->given_name = thread.given_name;
    return track;
}

KeptSpans::KeptTrack& KeptSpans::kept(const Track& given)
{
    KeptTrack& track = base::grown_to(tracks_, given.index);
    track.given = &given;
    return kept(track);
}

void KeptSpans::begin(const Begin& noted, const Span* details)
{
    auto& [given, function] = functions_[noted.function];
    if (!function) [[unlikely]] {
        function =
            &catalog_.function(given->kind, given->name, {given->file, given->line, given->symbol});
    }
    KeptTrack& track = kept(tracks_[noted.track]);
    Call& call = calls_.take(track.innermost);
    track.innermost = &call;
    call.span.track = track.track;
    call.span.function = function;
    call.span.source_line = function->line;
    call.span.begin = noted.time;
    call.span.number = noted.number;
    call.span.called_at = noted.called_at;
    call.span.lane = static_cast<std::uint32_t>(track.track->number);
    call.span.cpu = details ? details->cpu : -1;
    if (details) {
        calls_.give_text(call, details->call_id, details->args, details->kwargs);
    }
    handler_.on_begin(call.span);
}

[[gnu::always_inline]] inline void KeptSpans::pop(KeptTrack& track, SpanEnd& end)
{
    Call& call = *track.innermost;
    track.innermost = call.caller;
    call.settle(end);
    handler_.on_end(call.span, end);
    if (end.is_exit()) {
        calls_.release(call);
    } else {
        without_exit_[call.span.number] = &call;
    }
}

void KeptSpans::end_plainly(std::uint32_t track, std::int64_t time)
{
    KeptTrack& found = tracks_[track];
    SpanEnd end{
        time, SpanOutcome::Returned, {}, base::elapsed(found.innermost->span.begin, time), true};
    pop(found, end);
}

void KeptSpans::end(const Track& track, std::uint64_t number, SpanEnd end)
{
    const Call* const innermost = base::grown_to(tracks_, track.index).innermost;
    if (innermost && innermost->span.number == number) {
        pop(kept(track), end);
    }
}

void KeptSpans::resume(const Track& track, std::uint64_t number, std::int64_t begin, SpanEnd end)
{
    Call& call = *without_exit_.extract(number).mapped();
    Span rest = call.span;
    rest.track = kept(track).track;
    rest.begin = begin;
    rest.depth = 0;
    rest.is_resumed = true;
    end.self_ns = std::min(call.self_ns, end.duration_ns);
    handler_.on_begin(rest);
    handler_.on_end(rest, end);
    calls_.release(call);
}

void KeptSpans::leave_unfinished(std::uint64_t number, const UnfinishedCall& unfinished)
{
    Call& call = *without_exit_.extract(number).mapped();
    handler_.on_unfinished(call.span, unfinished);
    calls_.release(call);
}

void KeptSpans::orphan_exit(const model::Stamp& stamp, const Track* track,
                            const model::CallExit& exit)
{
    handler_.on_orphan_exit(stamp, track ? kept(*track).track : nullptr, exit);
}

void KeptSpans::mark(const Track& track, std::int64_t time, const model::InstantEvent& mark)
{
    handler_.on_instant_event(*kept(track).track, time, mark);
}

void KeptSpans::note_crossing(const Track& track)
{
    if (const KeptTrack& found = base::grown_to(tracks_, track.index); found.track) {
        found.thread->calls_cross = true;
        handler_.on_calls_cross(*found.track);
    }
}

void KeptSpans::retire(const Track& track)
{
    if (const KeptTrack& found = base::grown_to(tracks_, track.index); found.track) {
        handler_.on_track_idle(*found.track);
    }
}

} // namespace babelcall::analysis
