#include "analysis/call_selector.hpp"

namespace babelcall::analysis {
namespace {

using Outcome = Conditions::Outcome;

bool is_wanted(unsigned traits)
{
    return traits == (HasName | HasFile | StartsSubtree);
}

} // namespace

bool CallSelector::wants_alone(const Function& function)
{
    return is_wanted(tester_.traits_of(function));
}

bool CallSelector::wants_ending(Outcome outcome, std::optional<std::uint64_t> duration_ns,
                                bool has_wanted_text)
{
    const bool has_outcome = tester_.wants(outcome);
    return tester_.wants_duration(duration_ns) && has_outcome && has_wanted_text;
}

bool CallSelector::wants_ending(const model::CallExit& exit)
{
    return wants_ending(exit.outcome == model::Outcome::Raised ? Outcome::Raised
                                                               : Outcome::Returned,
                        exit.has_duration ? std::optional{exit.duration_ns} : std::nullopt,
                        tester_.wants_text(exit.value));
}

void CallSelector::on_begin(const Span& span)
{
    if (span.is_resumed) {
        return;
    }
    const Conditions& wanted = tester_.conditions();
    OpenCall call = span.caller ? calls_.at(span.caller->number) : OpenCall{};
    const unsigned traits = tester_.traits_of(*span.function) | call.inherited;
    call.inherited = traits & (IsIgnored | StartsSubtree);
    call.depth += (traits & (IsHidden | StartsSubtree)) == StartsSubtree ? 1 : 0;
    call.position = decision_.position;
    call.has_wanted_text = tester_.wants_text(span.args) || tester_.wants_text(span.kwargs);
    if (!tester_.wants(*span.track->thread) || !is_wanted(traits) ||
        call.depth > wanted.max_depth.value_or(UINT64_MAX)) {
        call.verdict = Verdict::Drop;
    } else {
        const bool needs_end = !call.has_wanted_text || wanted.outcome || wanted.min_duration_ns;
        call.verdict = needs_end ? Verdict::Wait : Verdict::Keep;
    }
    calls_[span.number] = call;
    decision_.verdict = call.verdict;
}

void CallSelector::on_end(const Span& span, const SpanEnd& end)
{
    if (end.is_exit()) {
        const OpenCall call = calls_.extract(span.number).mapped();
        const bool keep =
            wants_ending(end.outcome == SpanOutcome::Raised ? Outcome::Raised : Outcome::Returned,
                         end.is_duration_recorded ? std::optional{end.duration_ns} : std::nullopt,
                         call.has_wanted_text || tester_.wants_text(end.value));
        decision_.verdict = call.verdict;
        if (call.verdict == Verdict::Wait) {
            decision_.verdict = keep ? Verdict::Keep : Verdict::Drop;
            decision_.settled.push_back({call.position, keep});
            decision_.ends_settled_call = true;
        }
        return;
    }
    // Views see a loss for themselves, but not a dropped record that ended this call's caller.
    if (end.outcome != SpanOutcome::Cut || end.state == Unfinished::MaybeDiscarded) {
        return;
    }
    const OpenCall& call = calls_.at(span.number);
    if (call.verdict != Verdict::Drop &&
        wants_ending(Outcome::Unknown, end.duration_ns, call.has_wanted_text)) {
        const Thread& thread = *span.track->thread;
        decision_.cuts.push_back({thread.process->origin->name, std::string{thread.name},
                                  static_cast<std::uint32_t>(span.track->number),
                                  std::string{span.call_id}, span.function->name,
                                  end.state == Unfinished::Abandoned
                                      ? model::CutCause::CallerEnded
                                      : model::CutCause::ProcessEnded});
    }
}

void CallSelector::on_unfinished(const Span& span, const UnfinishedCall& unfinished)
{
    const OpenCall call = calls_.extract(span.number).mapped();
    const bool keep = wants_ending(Outcome::Unknown, unfinished.open_ns, call.has_wanted_text);
    if (call.verdict == Verdict::Wait) {
        decision_.settled.push_back({call.position, keep});
    }
}

} // namespace babelcall::analysis
