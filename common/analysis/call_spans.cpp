#include "analysis/call_spans.hpp"

#include "analysis/dead_frames.hpp"
#include "base/error.hpp"
#include "text/function_names.hpp"

namespace babelcall::analysis {
namespace {

model::CallKey text_key_of(const Lane& lane, const OpenCall& call)
{
    return {&lane, call.span.call_id, call.span.function->name};
}

SpanOutcome outcome_of(model::Outcome outcome)
{
    return outcome == model::Outcome::Raised ? SpanOutcome::Raised : SpanOutcome::Returned;
}

/// Whether the entry is the mark of a function whose own entry has been shown already.
bool repeats_innermost(const Lane& lane, const model::CallEntry& entry)
{
    const auto innermost =
        std::find_if(lane.stack.rbegin(), lane.stack.rend(),
                     [](const OpenCall* call) { return !call->native || !call->native->is_ours; });
    OpenCall* const call = innermost == lane.stack.rend() ? nullptr : *innermost;
    if (!call || !call->may_have_mark || !text::is_name_of(entry.function, call->native->name)) {
        return false;
    }
    call->may_have_mark = false;
    call->native->is_marked = true;
    return true;
}

} // namespace

void CallSpans::redirect(Catalog& catalog, TrackHandler& handler)
{
    catalog_ = &catalog;
    handler_ = &handler;
    stacks_ = {catalog, handler};
}

[[gnu::always_inline]] inline Lane&
CallSpans::lane_for_entry(const Stamp& stamp, std::string_view thread, std::uint32_t number)
{
    Lane& lane = stacks_.lane_of(stamp, thread, number);
    if (const auto losses = lane.thread->origin->losses.until(stamp.time); lane.losses != losses) {
        // Any open call may have ended unseen, so none can be named as this one's caller.
        cut_all(lane, Unfinished::MaybeDiscarded);
        lane.losses = losses;
    }
    return lane;
}

[[gnu::always_inline]] inline OpenCall& CallSpans::push(Lane& lane, std::int64_t time,
                                                        const Function* function, bool is_left_out)
{
    OpenCall& call = calls_.take(lane.shown);
    call.span.track = lane.track;
    call.span.function = function;
    call.span.line = function ? function->line : 0;
    call.span.begin = lane.advance(time);
    call.span.number = entries_++;
    call.span.lane = static_cast<std::uint32_t>(lane.track->number);
    call.thread = lane.thread;
    call.is_left_out = is_left_out;
    call.cut_time.reset();
    call.state = Unfinished::Running;
    lane.stack.push_back(&call);
    lane.shown = is_left_out ? lane.shown : &call;
    return call;
}

void CallSpans::on_call_entry(const Stamp& stamp, const model::CallEntry& entry)
{
    Lane& lane = lane_for_entry(stamp, entry.thread, entry.lane);
    // A function trace says when a program starts, and has no arguments to tell recursion by.
    if (!entry.source && !stamp.origin.states_ends &&
        restarts_.is_shown_by(entry, stamp.time, lane, stacks_)) {
        cut_process(*lane.track->thread->process, {});
    }
    if (calls_.bytes() + entry.call_id.size() + entry.args.size() + entry.kwargs.size() >
        most_open_bytes) {
        throw base::Error{"The arguments of the open calls exceed the limit of {} MiB",
                          most_open_bytes >> 20};
    }
    if (calls_.size() == most_open_calls) {
        make_room(stamp.origin.states_ends);
    }
    OpenCall& call =
        push(lane, stamp.time, &catalog_->traced_function(entry.function, entry.source),
             repeats_innermost(lane, entry));
    calls_.give_text(call, entry.call_id, entry.args, entry.kwargs);
    call.span.cpu = entry.cpu;
    call.native = nullptr;
    call.may_have_mark = call.outlives_earlier_call = false;
    call.later = nullptr;
    call.earlier = std::exchange(lane.thread->latest, &call);
    if (call.earlier) {
        call.earlier->later = &call;
    }
    if (!call.is_left_out) {
        handler_->on_begin(call.span);
    }
}

void CallSpans::on_function_entry(const Stamp& stamp, const model::FunctionEntry& entry)
{
    Lane& lane = lane_for_entry(stamp, entry.thread, entry.lane);
    if (entry.key.call_site != 0 && !lane.stack.empty() &&
        !(lane.stack.back()->native && lane.stack.back()->key.address == entry.caller)) {
        index(lane);
        lane.advance(stamp.time);
        for (const std::size_t depth = live_depth(lane, entry); lane.stack.size() > depth;) {
            cut_innermost(lane, Unfinished::Abandoned);
        }
    }
    if (calls_.size() == most_open_calls) {
        make_room(true);
    }
    const bool is_left_out = entry.own_mark == model::OwnMark::Follows || entry.function.is_ours;
    OpenCall& call =
        push(lane, stamp.time, is_left_out ? nullptr : &catalog_->traced_function(entry.function),
             is_left_out);
    call.span.cpu = -1;
    call.native = &entry.function;
    call.key = entry.key;
    call.may_have_mark = entry.own_mark == model::OwnMark::Possible;
    if (!call.is_left_out) {
        handler_->on_begin(call.span);
    }
}

void CallSpans::index(Lane& lane)
{
    while (lane.indexed < lane.stack.size()) {
        OpenCall& call = *lane.stack[lane.indexed++];
        if (call.native) {
            call.outer_of_function = std::exchange(lane.functions[call.key.address], lane.indexed);
        } else {
            by_text_->open(text_key_of(lane, call), &lane, call.span.number, call);
        }
    }
}

OpenCall* CallSpans::find_call(Lane& lane, const model::CallExit& exit)
{
    const model::CallKey key{&lane, exit.call_id, exit.function};
    if (!lane.stack.empty() && !lane.stack.back()->native) {
        if (const auto innermost = text_key_of(lane, *lane.stack.back()); key.ends(innermost)) {
            return lane.stack.size() > lane.indexed ? lane.stack.back()
                                                    : by_text_->close(innermost);
        }
    }
    index(lane);
    return by_text_->close(key);
}

OpenCall* CallSpans::find_call(Lane& lane, const model::FunctionKey& key)
{
    if (key.address == 0) {
        const auto innermost = std::find_if(lane.stack.rbegin(), lane.stack.rend(),
                                            [](const OpenCall* call) { return call->native; });
        return innermost == lane.stack.rend() ? nullptr : *innermost;
    }
    index(lane);
    const auto innermost = lane.functions.find(key.address);
    for (std::size_t depth = innermost == lane.functions.end() ? 0 : innermost->second; depth > 0;
         depth = lane.stack[depth - 1]->outer_of_function) {
        if (lane.stack[depth - 1]->key == key) {
            return lane.stack[depth - 1];
        }
    }
    return nullptr;
}

[[gnu::always_inline]] inline void CallSpans::pop(Lane& lane, SpanEnd& end)
{
    OpenCall& call = *lane.stack.back();
    lane.stack.pop_back();
    if (lane.indexed > lane.stack.size()) {
        lane.indexed = lane.stack.size();
        if (call.native && call.outer_of_function == 0) {
            lane.functions.erase(call.key.address);
        } else if (call.native) {
            lane.functions[call.key.address] = call.outer_of_function;
        }
    }
    if (!call.is_left_out) {
        lane.shown = call.caller;
        call.settle(end);
        handler_->on_end(call.span, end);
    }
}

[[gnu::always_inline]] inline void CallSpans::release(OpenCall& call)
{
    if (!call.native) {
        (call.later ? call.later->earlier : call.thread->latest) = call.earlier;
        if (call.earlier) {
            call.earlier->later = call.later;
        }
    }
    call.thread = nullptr;
    calls_.release(call);
}

[[gnu::always_inline]] inline void CallSpans::end_call(Lane& lane, OpenCall& call,
                                                       const Stamp& stamp, SpanEnd& end)
{
    const std::uint64_t losses = lane.thread->origin->losses.until(stamp.time);
    while (!call.cut_time && lane.stack.back() != &call) {
        cut_innermost(lane,
                      lane.losses == losses ? Unfinished::Abandoned : Unfinished::MaybeDiscarded);
    }
    if (!call.native) {
        note_crossing(call);
    }
    if (call.cut_time) {
        resume(call, end);
    } else {
        pop(lane, end);
        // It ran until now, and so did its callers.
        lane.losses = losses;
    }
    release(call);
}

void CallSpans::on_call_exit(const Stamp& stamp, const model::CallExit& exit)
{
    // Old writers name no thread at all, so an exit without one may still have an entry.
    if (exit.thread.empty() && !stacks_.find_thread(stamp, exit.thread)) {
        return handler_->on_orphan_exit(stamp, nullptr, exit);
    }
    Lane& lane = stacks_.lane_of(stamp, exit.thread, exit.lane);
    OpenCall* const call = find_call(lane, exit);
    if (!call && exit.thread.empty()) {
        return handler_->on_orphan_exit(stamp, nullptr, exit);
    }
    const std::int64_t time = lane.advance(stamp.time);
    if (!call) {
        return handler_->on_orphan_exit(stamp, lane.track, exit);
    }
    // The times of a text input are estimates. Those of a tracer are as good as a duration.
    SpanEnd end{time, outcome_of(exit.outcome), exit.value,
                exit.has_duration ? exit.duration_ns : base::elapsed(call->span.begin, time),
                exit.has_duration || exit.line == 0};
    end_call(lane, *call, stamp, end);
}

void CallSpans::on_function_exit(const Stamp& stamp, const model::FunctionExit& exit)
{
    Lane& lane = stacks_.lane_of(stamp, exit.thread, exit.lane);
    const std::int64_t time = lane.advance(stamp.time);
    OpenCall* call = lane.stack.empty() ? nullptr : lane.stack.back();
    if (call && !(call->native && call->key == exit.key)) {
        call = find_call(lane, exit.key);
    }
    if (call) {
        SpanEnd end{
            time, outcome_of(exit.outcome), {}, base::elapsed(call->span.begin, time), true};
        if (!exit.value.empty()) [[unlikely]] {
            end.value = exit.value;
        }
        end_call(lane, *call, stamp, end);
    } else if (!exit.function || !(exit.function->is_marked || exit.function->is_ours)) {
        handler_->on_orphan_exit(stamp, lane.track,
                                 {.thread = exit.thread,
                                  .function = exit.function ? exit.function->name : "",
                                  .value = exit.value,
                                  .outcome = exit.outcome,
                                  .lane = exit.lane,
                                  .has_duration = false});
    }
}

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

} // namespace babelcall::analysis
