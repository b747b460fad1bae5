#include "analysis/call_spans.hpp"

#include <algorithm>

#include "analysis/labels.hpp"
#include "analysis/restart.hpp"
#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "base/grown_to.hpp"
#include "text/escape.hpp"
#include "text/units.hpp"

namespace babelcall::analysis {

void CallSpans::switch_thread(const model::Origin& origin, std::string_view token)
{
    const auto found = threads_.find({origin.index, {token}});
    latest_thread_ = found == threads_.end() ? nullptr : &found->second;
}

[[gnu::always_inline]] inline CallSpans::ThreadState*
CallSpans::find_thread(const model::Origin& origin, std::string_view token)
{
    if (!latest_thread_ || latest_thread_->thread->process->origin != &origin ||
        !base::is_same_text(latest_thread_->thread->name, token)) {
        switch_thread(origin, token);
    }
    return latest_thread_;
}

[[gnu::always_inline]] inline CallSpans::ThreadState&
CallSpans::thread_of(const model::Origin& origin, std::string_view token)
{
    ThreadState* const known = find_thread(origin, token);
    return known ? *known : add_thread(origin, token);
}

CallSpans::ThreadState& CallSpans::add_thread(const model::Origin& origin, std::string_view token)
{
    threads_.make_room([this](ThreadState& each) { return retire(each); });
    Thread& thread = catalog_.traced_thread(origin, token);
    latest_by_process_.resize(catalog_.processes().size(), earliest);
    ThreadState& state = threads_[{origin.index, {thread.name}}];
    state.thread = &thread;
    state.origin = &base::grown_to(origins_, origin.index);
    return state;
}

bool CallSpans::retire(ThreadState& thread)
{
    if (thread.latest) {
        return false;
    }
    for (const auto& [number, lane] : thread.lanes) {
        retired_until_ = std::max(retired_until_, lane.time);
        handler_.on_track_idle(*lane.track);
    }
    for (std::size_t number = thread.spare_tracks.size(); number > 0; --number) {
        handler_.on_track_idle(catalog_.track(*thread.thread, TrackKind::Resumed, number));
    }
    return true;
}

CallSpans::Lane& CallSpans::find_lane(ThreadState& thread, std::uint32_t number)
{
    Lane& lane = thread.lanes[number];
    if (!lane.track) {
        lane.track = &catalog_.track(*thread.thread, TrackKind::Lane, number);
        lane.time = retired_until_;
        thread.lane_zero = number == 0 ? &lane : thread.lane_zero;
    }
    return lane;
}

std::vector<CallSpans::Lane*> CallSpans::busy_lanes(const Process* process)
{
    std::vector<Lane*> lanes;
    for (auto& [key, thread] : threads_) {
        for (auto& [number, lane] : thread.lanes) {
            if (!lane.stack.empty() && (!process || thread.thread->process == process)) {
                lanes.push_back(&lane);
            }
        }
    }
    std::ranges::sort(lanes, {}, [](const Lane* lane) { return lane->track->index; });
    return lanes;
}

std::int64_t& CallSpans::latest_time_of(const Lane& lane)
{
    return latest_by_process_[lane.track->thread->process->index];
}

std::int64_t CallSpans::advance(Lane& lane, std::int64_t time)
{
    lane.time = std::max(lane.time, time);
    std::int64_t& latest = latest_time_of(lane);
    latest = std::max(latest, lane.time);
    return lane.time;
}

// LTTng announces a loss before the packet at whose end it happened, so it counts from there.
void CallSpans::note_loss(const model::Stamp& stamp, const model::Loss& loss)
{
    if (!loss.thread.empty()) {
        if (ThreadState* const thread = find_thread(stamp.origin, loss.thread)) {
            for (auto& [number, lane] : thread->lanes) {
                lane.losses = own_losses;
            }
        }
        return;
    }
    OriginState& origin = base::grown_to(origins_, stamp.origin.index);
    losses_until(origin, stamp.time);
    origin.losses_ahead.push(loss.until);
}

std::uint64_t CallSpans::losses_until(OriginState& origin, std::int64_t time)
{
    for (auto& ahead = origin.losses_ahead; !ahead.empty() && ahead.top() <= time; ahead.pop()) {
        ++origin.losses;
    }
    return origin.losses;
}

void CallSpans::note_recording(const model::Stamp& stamp)
{
    std::int64_t& until = base::grown_to(origins_, stamp.origin.index).recorded_until;
    until = std::max(until, stamp.time);
}

CallSpans::Call& CallSpans::hold_call(ThreadState& thread, const model::CallEntry& entry)
{
    const std::size_t bytes = entry.call_id.size() + entry.args.size() + entry.kwargs.size();
    if (open_bytes_ + bytes > most_open_bytes) {
        throw base::Error{"The arguments of the open calls exceed the limit of {} MiB",
                          most_open_bytes >> 20};
    }
    if (unused_.empty()) {
        if (calls_.size() == most_open_calls) {
            throw base::Error{"More than {} calls are open, which is the limit", most_open_calls};
        }
        unused_.push_back(&calls_.emplace_back());
    }
    Call& call = *unused_.back();
    unused_.pop_back();
    open_bytes_ += bytes;
    call.span.call_id = entry.call_id;
    call.span.args = entry.args;
    call.span.kwargs = entry.kwargs;
    call.text.hold(call.span.call_id, call.span.args, call.span.kwargs);
    call.span.cpu = entry.cpu;
    call.span.number = entries_++;
    call.site = entry.site;
    call.holders = 1;
    call.thread = &thread;
    call.earlier = std::exchange(thread.latest, &call);
    call.later = nullptr;
    if (call.earlier) {
        call.earlier->later = &call;
    }
    call.outlives_earlier_call = call.is_latest_at_end = false;
    call.callee_ns = 0;
    call.cut_time.reset();
    call.state = Unfinished::Running;
    return call;
}

void CallSpans::release(Call& call)
{
    (call.later ? call.later->earlier : call.thread->latest) = call.earlier;
    if (call.earlier) {
        call.earlier->later = call.later;
    }
    call.thread = nullptr;
    for (Call* held = &call; held && --held->holders == 0; held = held->caller) {
        open_bytes_ -= held->text.size();
        held->text.clear();
        unused_.push_back(held);
    }
}

void CallSpans::detect_restart(const Lane& lane, std::int64_t time, const model::CallEntry& entry)
{
    const std::int64_t latest = latest_time_of(lane);
    if (latest == earliest || time < latest || base::elapsed(latest, time) < least_restart_ns) {
        return;
    }
    const std::uint64_t silence_ns = base::elapsed(latest, time);
    const auto restarts = [&](const Lane* open) {
        return !open->stack.empty() &&
               shows_restart(entry, silence_ns, open->stack[0]->span, open->stack.size());
    };
    // The main thread of another run may have another name.
    const Process& process = *lane.track->thread->process;
    if (restarts(&lane) ||
        (is_entry_point(entry.function) && std::ranges::any_of(busy_lanes(&process), restarts))) {
        cut_process(process, {});
        if (restarts_++ == 0) {
            first_restart_ = fmt::format(
                "`{}` began again in {} after {} of silence", text::excerpt(entry.function),
                text::printable(label_of(process)), text::human_duration(silence_ns));
        }
    }
}

std::string CallSpans::restart_warning() const
{
    return restarts_ == 0
               ? ""
               : fmt::format("{}. That is taken for a restart with the same pid, which ends the "
                             "calls then open{}",
                             first_restart_,
                             restarts_ > 1 ? fmt::format(" ({} restarts in all)", restarts_) : "");
}

void CallSpans::cut_all(Lane& lane, Unfinished why, const model::ProcessEnd& end)
{
    if (!lane.stack.empty() && why == Unfinished::ProcessEnded) {
        lane.stack.back()->is_latest_at_end = !lane.stack.back()->later;
    }
    while (!lane.stack.empty()) {
        lane.stack.back()->process_end = end;
        cut_innermost(lane, lane.losses == own_losses ? Unfinished::MaybeDiscarded : why);
    }
}

void CallSpans::cut_process(const Process& process, const model::ProcessEnd& end)
{
    for (Lane* const lane : busy_lanes(&process)) {
        advance(*lane, latest_time_of(*lane));
        cut_all(*lane, Unfinished::ProcessEnded, end);
    }
}

void CallSpans::end_thread(const model::Stamp& stamp, const model::ThreadEnd& end)
{
    if (ThreadState* const thread = find_thread(stamp.origin, end.thread)) {
        Lane& lane = lane_of(*thread, end.lane);
        advance(lane, stamp.time);
        cut_all(lane, Unfinished::ThreadEnded);
    }
}

void CallSpans::end_process(const model::Stamp& stamp, const model::ProcessEnd& end)
{
    const Process& process = catalog_.process(stamp.origin, end.pid);
    if (end.cause != model::EndCause::Replaced && process.index < latest_by_process_.size()) {
        std::int64_t& latest = latest_by_process_[process.index];
        latest = std::max(latest, stamp.time);
    }
    cut_process(process, end);
    handler_.on_process_end(process, end);
}

void CallSpans::enter(const model::Stamp& stamp, const model::CallEntry& entry)
{
    ThreadState& thread = thread_of(stamp.origin, entry.thread);
    Lane& lane = lane_of(thread, entry.lane);
    if (const auto losses = losses_until(*thread.origin, stamp.time); lane.losses != losses) {
        // Any open call may have ended unseen, so none can be named as this one's caller.
        cut_all(lane, Unfinished::MaybeDiscarded);
        lane.losses = losses;
    }
    // A function trace says when a program starts, and has no arguments to tell recursion by.
    if (!entry.site && !stamp.origin.states_ends) {
        detect_restart(lane, stamp.time, entry);
    }
    Call& call = hold_call(thread, entry);
    call.caller = lane.stack.empty() ? nullptr : lane.stack.back();
    call.span.caller = nullptr;
    if (call.caller) {
        ++call.caller->holders;
        call.span.caller = &call.caller->span;
    }
    call.span.track = lane.track;
    call.span.function = &catalog_.traced_function(entry.function, entry.site);
    call.span.line = call.span.function->line;
    call.span.begin = advance(lane, stamp.time);
    call.span.depth = static_cast<std::uint32_t>(lane.stack.size());
    lane.stack.push_back(&call);
    handler_.on_begin(call.span);
}

namespace {

template <typename Lane, typename Call>
model::CallKey key_of(const Lane& lane, const Call& call)
{
    return {&lane, call.span.call_id, call.span.function->name, call.site};
}

} // namespace

void CallSpans::index(Lane& lane)
{
    for (; lane.indexed < lane.stack.size(); ++lane.indexed) {
        Call& call = *lane.stack[lane.indexed];
        open_calls_.open(key_of(lane, call), &lane, call.span.number, call);
    }
}

CallSpans::Call* CallSpans::take_call(Lane& lane, const model::CallExit& exit)
{
    const model::CallKey key{&lane, exit.call_id, exit.function, exit.site};
    if (!lane.stack.empty()) {
        if (const auto innermost = key_of(lane, *lane.stack.back()); key.ends(innermost)) {
            return lane.stack.size() > lane.indexed ? lane.stack.back()
                                                    : open_calls_.close(innermost);
        }
    }
    index(lane);
    return open_calls_.close(key);
}

void CallSpans::note_crossing(Call& ending)
{
    if (ending.later) {
        ending.later->outlives_earlier_call = true;
    }
    if (ending.outlives_earlier_call && !std::exchange(ending.thread->thread->calls_cross, true)) {
        for (const auto& [number, lane] : ending.thread->lanes) {
            handler_.on_calls_cross(*lane.track);
        }
    }
}

void CallSpans::exit(const model::Stamp& stamp, const model::CallExit& exit)
{
    // Old writers name no thread at all, so an exit without one may still have an entry.
    ThreadState* const thread = exit.thread.empty() ? find_thread(stamp.origin, exit.thread)
                                                    : &thread_of(stamp.origin, exit.thread);
    Lane* const lane = thread ? &lane_of(*thread, exit.lane) : nullptr;
    Call* const call = lane ? take_call(*lane, exit) : nullptr;
    if (!call) {
        const bool names_thread = lane && !exit.thread.empty();
        if (names_thread) {
            advance(*lane, stamp.time);
        }
        handler_.on_orphan_exit(stamp, names_thread ? lane->track : nullptr, exit);
        return;
    }
    const std::uint64_t losses = losses_until(*thread->origin, stamp.time);
    SpanEnd end;
    end.time = advance(*lane, stamp.time);
    end.outcome =
        exit.outcome == model::Outcome::Raised ? SpanOutcome::Raised : SpanOutcome::Returned;
    end.value = exit.value;
    end.duration_ns =
        exit.has_duration ? exit.duration_ns : base::elapsed(call->span.begin, end.time);
    // A tracer that gives no ids gives exact times instead.
    end.is_duration_recorded = exit.has_duration || exit.call_id.empty();
    if (call->cut_time) {
        note_crossing(*call);
        resume(*call, end);
    } else {
        while (lane->stack.back() != call) {
            cut_innermost(*lane, lane->losses == losses ? Unfinished::Abandoned
                                                        : Unfinished::MaybeDiscarded);
        }
        note_crossing(*call);
        pop(*lane, end);
        // It ran until now, and so did its callers.
        lane->losses = losses;
    }
    release(*call);
}

void CallSpans::cut(const model::Stamp& stamp, const model::CallCut& record)
{
    ThreadState* const thread = find_thread(stamp.origin, record.thread);
    Lane* const lane = thread ? &lane_of(*thread, record.lane) : nullptr;
    if (lane && !lane->stack.empty() && lane->stack.back()->span.call_id == record.call_id &&
        lane->stack.back()->span.function->name == record.function) {
        const bool is_abandoned = record.cause == model::CutCause::CallerEnded;
        advance(*lane, is_abandoned ? stamp.time : latest_time_of(*lane));
        cut_innermost(*lane, is_abandoned ? Unfinished::Abandoned : Unfinished::ProcessEnded);
    }
}

void CallSpans::mark(const model::Stamp& stamp, const model::Mark& mark)
{
    ThreadState& thread = thread_of(stamp.origin, mark.thread);
    Lane& lane = lane_of(thread, 0);
    KeptMark& kept = thread.last_mark ? *thread.last_mark : thread.last_mark.emplace();
    kept.time = advance(lane, stamp.time);
    kept.name = mark.name;
    kept.text = mark.text;
    handler_.on_mark(*lane.track, kept.time, mark);
}

SpanEnd CallSpans::pop(Lane& lane, SpanEnd end)
{
    const Call& call = *lane.stack.back();
    lane.stack.pop_back();
    lane.indexed = std::min(lane.indexed, lane.stack.size());
    if (!end.is_exit()) {
        end.duration_ns = base::elapsed(call.span.begin, end.time);
        end.state = call.state;
    }
    end.self_ns = end.duration_ns - std::min(end.duration_ns, call.callee_ns);
    if (call.caller) {
        base::add_to(call.caller->callee_ns, end.duration_ns);
    }
    handler_.on_end(call.span, end);
    return end;
}

void CallSpans::cut_innermost(Lane& lane, Unfinished why)
{
    Call& call = *lane.stack.back();
    // Without an id, a late exit could not be told from that of another call.
    const bool may_resume = !call.span.call_id.empty();
    if (may_resume) {
        index(lane);
    } else if (lane.indexed == lane.stack.size()) {
        open_calls_.close(key_of(lane, call));
    }
    call.state = why;
    call.cut_time = lane.time;
    call.self_ns = pop(lane, {lane.time, SpanOutcome::Cut}).self_ns;
    if (!may_resume) {
        report_unfinished(call);
        release(call);
    }
}

void CallSpans::resume(const Call& call, SpanEnd end)
{
    Span rest = call.span;
    rest.begin = call.cut_time.value_or(end.time);
    auto& spare = call.thread->spare_tracks;
    std::uint64_t number = spare.size() + 1;
    if (!spare.empty() && spare.top().first <= rest.begin) {
        number = spare.top().second;
        spare.pop();
    }
    spare.emplace(end.time, number);
    rest.track = &catalog_.track(*call.thread->thread, TrackKind::Resumed, number);
    rest.depth = 0;
    rest.is_resumed = true;
    end.self_ns = std::min(call.self_ns, end.duration_ns);
    handler_.on_begin(rest);
    handler_.on_end(rest, end);
}

void CallSpans::report_unfinished(const Call& call)
{
    const ThreadState& thread = *call.thread;
    const std::int64_t until = call.cut_time.value_or(thread.origin->recorded_until);
    const bool shows_mark = call.is_latest_at_end && thread.last_mark;
    handler_.on_unfinished(call.span,
                           {call.state, base::elapsed(call.span.begin, until),
                            shows_mark ? &*thread.last_mark : nullptr, call.process_end});
}

void CallSpans::finish()
{
    for (std::size_t i = 0; i < latest_by_process_.size(); ++i) {
        note_recording({*catalog_.processes()[i].origin, latest_by_process_[i]});
    }
    for (Lane* const lane : busy_lanes(nullptr)) {
        const OriginState& origin = *lane->stack[0]->thread->origin;
        const bool may_have_ended = lane->losses != origin.losses || !origin.losses_ahead.empty();
        lane->stack.back()->is_latest_at_end = !lane->stack.back()->later;
        while (!lane->stack.empty()) {
            if (may_have_ended) {
                lane->stack.back()->state = Unfinished::MaybeDiscarded;
            }
            pop(*lane, {origin.recorded_until, SpanOutcome::Unfinished});
        }
    }
    std::vector<const Call*> unfinished;
    for (const Call& call : calls_) {
        if (call.thread) {
            unfinished.push_back(&call);
        }
    }
    std::ranges::sort(unfinished, {}, [](const Call* call) { return call->span.number; });
    for (const Call* const call : unfinished) {
        report_unfinished(*call);
    }
}

} // namespace babelcall::analysis
