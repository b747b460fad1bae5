// The part of CallSpans that pushes entries and pops exits.

#include "analysis/call_spans.hpp"

#include "analysis/dead_frames.hpp"
#include "base/error.hpp"
#include "text/function_names.hpp"

namespace babelcall::analysis {
namespace {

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
    call.span.source_line = function ? function->line : 0;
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

[[gnu::always_inline]] inline void CallSpans::refuse_excess_text(std::size_t added_bytes) const
{
    if (calls_.bytes() + added_bytes > most_open_bytes) [[unlikely]] {
        throw base::Error{"The arguments of the open calls exceed the limit of {} MiB",
                          most_open_bytes >> 20};
    }
}

void CallSpans::on_call_entry(const Stamp& stamp, const model::CallEntry& entry)
{
    Lane& lane = lane_for_entry(stamp, entry.thread, entry.lane);
    // A function trace says when a program starts, and has no arguments to tell recursion by.
    if (!entry.source && !stamp.origin.states_ends &&
        restarts_.is_shown_by(entry, stamp.time, lane, stacks_)) {
        cut_process(*lane.track->thread->process, {});
    }
    refuse_excess_text(entry.call_id.size() + entry.args.size() + entry.kwargs.size());
    if (calls_.size() == most_open_calls) {
        make_room(stamp.origin.states_ends);
    }
    OpenCall& call =
        push(lane, stamp.time, &catalog_->traced_function(entry.function, entry.source),
             repeats_innermost(lane, entry));
    calls_.give_text(call, entry.call_id, entry.args, entry.kwargs);
    call.span.cpu = entry.cpu;
    call.span.called_at = entry.called_at;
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
    refuse_excess_text(entry.args.size() + entry.kwargs.size());
    if (calls_.size() == most_open_calls) {
        make_room(true);
    }
    const bool is_left_out = entry.own_mark == model::OwnMark::Follows || entry.function.is_ours;
    OpenCall& call =
        push(lane, stamp.time, is_left_out ? nullptr : &catalog_->traced_function(entry.function),
             is_left_out);
    if (entry.args.size() + entry.kwargs.size() > 0) {
        calls_.give_text(call, {}, entry.args, entry.kwargs);
    }
    call.span.cpu = -1;
    call.span.called_at = entry.called_at;
    call.native = &entry.function;
    call.key = entry.key;
    call.may_have_mark = entry.own_mark == model::OwnMark::Possible;
    if (!call.is_left_out) {
        handler_->on_begin(call.span);
    }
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
                exit.has_duration || exit.input_line == 0};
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

} // namespace babelcall::analysis
