#include "analysis/call_selector.hpp"

#include "base/grown_to.hpp"

namespace babelcall::analysis {
namespace {

using Outcome = Conditions::Outcome;

bool is_wanted(unsigned traits)
{
    return traits == (HasName | HasFile | StartsSubtree);
}

} // namespace

bool CallSelector::wants_alone(std::string_view function)
{
    return is_wanted(tester_.traits_of(catalog_.traced_function(function, nullptr)));
}

// Each is tested, so that the tester learns which conditions something meets.
[[gnu::always_inline]] inline bool
CallSelector::wants_ending(Outcome outcome, std::optional<std::uint64_t> duration_ns,
                           bool has_wanted_text)
{
    const bool has_outcome = tester_.wants(outcome);
    return tester_.wants_duration(duration_ns) && has_outcome && has_wanted_text;
}

[[gnu::always_inline]] inline bool CallSelector::decide(const Span& span, bool has_wanted_ending)
{
    const Fate fate = calls_[span.slot].fate;
    return fate == Fate::Undecided ? next_.on_verdict(span, has_wanted_ending) : fate == Fate::Kept;
}

void CallSelector::on_begin(const Span& span)
{
    if (span.is_resumed) {
        return;
    }
    const Conditions& wanted = tester_.conditions();
    Standing& call = base::grown_to(calls_, span.slot);
    const Standing caller = span.caller ? calls_[span.caller->slot] : Standing{};
    const unsigned traits = tester_.traits_of(*span.function) | caller.inherited;
    call.inherited = traits & (IsIgnored | StartsSubtree);
    call.depth = caller.depth + ((traits & (IsHidden | StartsSubtree)) == StartsSubtree ? 1 : 0);
    call.has_wanted_text = tester_.wants_text(span.args) || tester_.wants_text(span.kwargs);
    const bool begins_early = tester_.is_too_early(span.begin);
    if (tester_.is_too_late(span.begin) || !tester_.wants(*span.track->thread) ||
        !is_wanted(traits) || call.depth > wanted.max_depth.value_or(UINT64_MAX)) {
        call.fate = Fate::Dropped;
    } else if (!call.has_wanted_text || wanted.outcome || wanted.min_duration_ns || begins_early) {
        call.fate = Fate::Undecided;
        next_.on_undecided(span);
    } else {
        call.fate = Fate::Kept;
        next_.on_begin(span);
    }
}

void CallSelector::on_end(const Span& span, const SpanEnd& end)
{
    const Standing& call = calls_[span.slot];
    const bool passes =
        end.is_exit()
            ? decide(span,
                     wants_ending(
                         end.outcome == SpanOutcome::Raised ? Outcome::Raised : Outcome::Returned,
                         end.is_duration_recorded ? std::optional{end.duration_ns} : std::nullopt,
                         call.has_wanted_text || tester_.wants_text(end.value)) &&
                         !tester_.is_too_early(end.time))
            : call.fate != Fate::Dropped;
    if (passes) {
        next_.on_end(span, end);
    }
}

void CallSelector::on_unfinished(const Span& span, const UnfinishedCall& unfinished)
{
    const auto until =
        static_cast<std::int64_t>(static_cast<std::uint64_t>(span.begin) + unfinished.open_ns);
    if (decide(span, wants_ending(Outcome::Unknown, unfinished.open_ns,
                                  calls_[span.slot].has_wanted_text) &&
                         !tester_.is_too_early(until))) {
        next_.on_unfinished(span, unfinished);
    }
}

void CallSelector::on_orphan_exit(const model::Stamp& stamp, const Track* track,
                                  const model::CallExit& exit)
{
    if (tester_.wants_time(stamp.time) &&
        tester_.wants(catalog_.traced_thread(stamp.origin, exit.thread)) &&
        wants_alone(exit.function) &&
        wants_ending(exit.outcome == model::Outcome::Raised ? Outcome::Raised : Outcome::Returned,
                     exit.has_duration ? std::optional{exit.duration_ns} : std::nullopt,
                     tester_.wants_text(exit.value))) {
        next_.on_orphan_exit(stamp, track, exit);
    }
}

void CallSelector::on_instant_event(const Track& track, std::int64_t time,
                                    const model::InstantEvent& mark)
{
    if (tester_.wants_time(time) && tester_.wants_pid(track.thread->process->pid)) {
        next_.on_instant_event(track, time, mark);
    }
}

} // namespace babelcall::analysis
