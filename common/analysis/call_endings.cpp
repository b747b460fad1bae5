// The part of CallSpans that deals with what ends calls without an exit, and with other records.

#include <algorithm>

#include "analysis/call_spans.hpp"
#include "base/error.hpp"
#include "text/units.hpp"

namespace babelcall::analysis {

void CallSpans::cut_all(Lane& lane, Unfinished why, const model::ProcessEnd& end)
{
    while (!lane.stack.empty()) {
        lane.stack.back()->process_end = end;
        cut_innermost(lane, lane.losses == Lane::own_losses ? Unfinished::MaybeDiscarded : why);
    }
}

void CallSpans::cut_process(const Process& process, const model::ProcessEnd& end)
{
    for (Lane* const lane : stacks_.busy_lanes(&process)) {
        lane->advance(*lane->process_time);
        cut_all(*lane, Unfinished::ProcessEnded, end);
    }
}

void CallSpans::on_call_cut(const Stamp& stamp, const model::CallCut& cut)
{
    if (!stacks_.find_thread(stamp, cut.thread)) {
        return;
    }
    Lane& lane = stacks_.lane_of(stamp, cut.thread, cut.lane);
    const OpenCall* const call = lane.shown;
    if (call && call->span.call_id == cut.call_id && call->span.function->name == cut.function) {
        const bool is_abandoned = cut.cause == model::CutCause::CallerEnded;
        lane.advance(is_abandoned ? stamp.time : *lane.process_time);
        while (lane.shown == call) {
            lane.stack.back()->process_end = {};
            cut_innermost(lane, is_abandoned ? Unfinished::Abandoned : Unfinished::ProcessEnded);
        }
    }
}

void CallSpans::on_thread_end(const Stamp& stamp, const model::ThreadEnd& end)
{
    if (stacks_.find_thread(stamp, end.thread)) {
        Lane& lane = stacks_.lane_of(stamp, end.thread, end.lane);
        lane.advance(stamp.time);
        cut_all(lane, Unfinished::ThreadEnded);
    }
}

void CallSpans::on_process_end(const Stamp& stamp, const model::ProcessEnd& end)
{
    const Process& process = catalog_->process(stamp.origin, end.pid);
    if (end.cause != model::EndCause::Replaced) {
        std::int64_t& latest = stacks_.time_of(process);
        latest = std::max(latest, stamp.time);
    }
    cut_process(process, end);
}

void CallSpans::on_loss(const Stamp& stamp, const model::Loss& loss)
{
    if (loss.thread.empty()) {
        stacks_.origin_of(stamp.origin).losses.add(stamp.time, loss.until);
    } else if (TracedThread* const thread = stacks_.find_thread(stamp, loss.thread)) {
        for (auto& [number, lane] : thread->lanes) {
            lane.losses = Lane::own_losses;
        }
    }
}

void CallSpans::on_still_recording(const Stamp& stamp)
{
    std::int64_t& until = stacks_.origin_of(stamp.origin).recorded_until;
    until = std::max(until, stamp.time);
}

void CallSpans::on_instant_event(const Stamp& stamp, const model::InstantEvent& mark)
{
    Lane& lane = stacks_.lane_of(stamp, mark.thread, 0);
    handler_->on_instant_event(*lane.track, lane.advance(stamp.time), mark);
}

void CallSpans::on_thread_name(const Stamp& stamp, const model::ThreadName& name)
{
    catalog_->give_name(catalog_->traced_thread(stamp.origin, name.thread), name.name);
}

void CallSpans::cut_innermost(Lane& lane, Unfinished why)
{
    OpenCall& call = *lane.stack.back();
    SpanEnd end{lane.time, SpanOutcome::Cut, {}, base::elapsed(call.span.begin, lane.time)};
    if (call.native && why == Unfinished::Abandoned) {
        end.outcome = SpanOutcome::Returned;
        end.value = model::left_by_jump;
        end.is_duration_recorded = end.is_inferred = true;
        pop(lane, end);
        return release(call);
    }
    // Without an id, a late exit could not be told from that of another call.
    const bool may_resume = !call.span.call_id.empty();
    if (may_resume) {
        index(lane);
    } else if (!call.native && lane.indexed == lane.stack.size()) {
        by_text_->close(text_key_of(lane, call));
    }
    end.state = call.state = why;
    call.cut_time = lane.time;
    pop(lane, end);
    if (!may_resume) {
        report_unfinished(call);
        release(call);
    }
}

void CallSpans::give_up_cut_calls()
{
    for (OpenCall* const call : calls_without_exit()) {
        if (call->cut_time) {
            report_unfinished(*call);
            release(*call);
        }
    }
    by_text_.emplace();
    for (Lane* const lane : stacks_.busy_lanes()) {
        lane->indexed = 0;
        lane->functions.clear();
    }
}

void CallSpans::finish_calls()
{
    for (const Process& process : catalog_->processes()) {
        CallSpans::on_still_recording({*process.origin, stacks_.time_of(process)});
    }
    for (Lane* const lane : stacks_.busy_lanes()) {
        TracedOrigin& origin = *lane->thread->origin;
        const bool may_have_ended = lane->losses != origin.losses.until(INT64_MAX);
        while (!lane->stack.empty()) {
            OpenCall& call = *lane->stack.back();
            const std::int64_t time = origin.recorded_until;
            SpanEnd end{time, SpanOutcome::Unfinished, {}, base::elapsed(call.span.begin, time)};
            end.state = call.state =
                may_have_ended ? Unfinished::MaybeDiscarded : Unfinished::Running;
            pop(*lane, end);
        }
    }
    for (const OpenCall* const call : calls_without_exit()) {
        report_unfinished(*call);
    }
}

void CallSpans::report_unfinished(const OpenCall& call)
{
    if (!call.is_left_out) {
        const std::int64_t until = call.cut_time.value_or(call.thread->origin->recorded_until);
        const bool has_end = call.state == Unfinished::ProcessEnded;
        handler_->on_unfinished(call.span, {call.state, base::elapsed(call.span.begin, until),
                                            has_end ? call.process_end : model::ProcessEnd{}});
    }
}

std::vector<OpenCall*> CallSpans::calls_without_exit()
{
    std::vector<OpenCall*> found;
    for (OpenCall& call : calls_.all()) {
        if (call.thread) {
            found.push_back(&call);
        }
    }
    std::ranges::sort(found, {}, [](const OpenCall* call) { return call->span.number; });
    return found;
}

/// `may_lack_exits` is for tracers that say nothing of jumps, so that dead calls pile up.
void CallSpans::make_room(bool may_lack_exits)
{
    // Less room than this would soon need the same work again.
    const auto has_room = [&] { return calls_.size() < most_open_calls - most_open_calls / 16; };
    give_up_cut_calls();
    if (has_room()) {
        return;
    }
    if (!may_lack_exits) {
        throw base::Error{"More than {} calls are open, which is the limit", most_open_calls};
    }
    has_overflowed_ = true;
    std::vector<Lane*> lanes = stacks_.busy_lanes();
    std::ranges::stable_sort(lanes, {}, [](const Lane* lane) { return lane->stack.size(); });
    for (std::size_t freed = 0; freed < most_open_calls / 2 && !lanes.empty(); lanes.pop_back()) {
        freed += lanes.back()->stack.size();
        cut_all(*lanes.back(), Unfinished::Abandoned);
    }
    give_up_cut_calls();
}

std::vector<std::string> CallSpans::assumptions() const
{
    std::vector<std::string> found;
    if (std::string restart = restarts_.warning(); !restart.empty()) {
        found.push_back(std::move(restart));
    }
    if (has_overflowed_) {
        found.push_back(fmt::format(
            "{} calls were open, so those of the deepest stacks are taken to have been left by "
            "jumps. Their callers are unreliable; babelcall-record follows jumps",
            text::human_count(most_open_calls)));
    }
    return found;
}

} // namespace babelcall::analysis
