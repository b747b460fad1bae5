#include "analysis/call_spans.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "base/grown_to.hpp"
#include "base/short_text.hpp"
#include "base/time.hpp"

namespace babelcall::analysis {
namespace {

/// An exit looks this far among the calls that share its id for one of its function.
constexpr int most_namesakes = 16;

} // namespace

CallSpans::Lane& CallSpans::lane_of(const model::Stamp& stamp, std::string_view thread,
                                    std::uint32_t number)
{
    const LaneName name{stamp.origin.index, number, {thread}};
    if (latest_lane_.second && latest_lane_.first == name) {
        return *latest_lane_.second;
    }
    if (const auto known = lanes_by_name_.find(name); known != lanes_by_name_.end()) {
        latest_lane_ = *known;
        return *known->second;
    }
    const Thread& owner = catalog_.traced_thread(stamp.origin, thread);
    Lane& lane = lanes_.emplace_back();
    lane.track = number == 0
                     ? &catalog_.add_track(owner, TrackKind::Thread)
                     : &catalog_.add_track(owner, TrackKind::Lane, fmt::format(" lane {}", number));
    lanes_by_name_[{stamp.origin.index, number, {owner.name}}] = &lane;
    latest_by_process_.resize(catalog_.processes().size(), earliest);
    return lane;
}

// LTTng announces a loss before the packet at whose end it happened, so it counts from there.
void CallSpans::note_loss(const model::Stamp& stamp, const model::Loss& loss)
{
    losses_until(stamp);
    losses_by_origin_[stamp.origin.index].ahead.push(loss.until);
}

std::uint64_t CallSpans::losses_until(const model::Stamp& stamp)
{
    Losses& losses = base::grown_to(losses_by_origin_, stamp.origin.index);
    for (; !losses.ahead.empty() && losses.ahead.top() <= stamp.time; losses.ahead.pop()) {
        ++losses.count;
    }
    return losses.count;
}

std::int64_t CallSpans::advance(Lane& lane, std::int64_t time)
{
    lane.time = std::max(lane.time, time);
    std::int64_t& latest = latest_by_process_[lane.track->thread->process->index];
    latest = std::max(latest, lane.time);
    return lane.time;
}

CallSpans::Call& CallSpans::hold_call(const model::CallEntry& entry)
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
    call.number = entries_++;
    call.holders = 1;
    call.awaits_exit = true;
    call.callee_ns = 0;
    call.state = Unfinished::Running;
    return call;
}

void CallSpans::release(Call* call)
{
    for (; call && --call->holders == 0; call = call->caller) {
        open_bytes_ -= call->text.size();
        call->text.clear();
        unused_.push_back(call);
    }
}

void CallSpans::enter(const model::Stamp& stamp, const model::CallEntry& entry)
{
    Lane& lane = lane_of(stamp, entry.thread, entry.lane);
    if (const std::uint64_t losses = losses_until(stamp); lane.losses != losses) {
        // Any open call may have ended unseen, so none can be named as this one's caller.
        while (!lane.stack.empty()) {
            cut(lane, Unfinished::MaybeDiscarded);
        }
        lane.losses = losses;
    }
    Call& call = hold_call(entry);
    call.caller = lane.stack.empty() ? nullptr : lane.stack.back();
    call.span.caller = nullptr;
    if (call.caller) {
        ++call.caller->holders;
        call.span.caller = &call.caller->span;
    }
    call.span.track = lane.track;
    call.span.function = &catalog_.traced_function(entry.function);
    call.span.begin = advance(lane, stamp.time);
    call.span.depth = static_cast<std::uint32_t>(lane.stack.size());
    lane.stack.push_back(&call);
    handler_.on_begin(call.span);
}

void CallSpans::index(Lane& lane)
{
    for (; lane.indexed < lane.stack.size(); ++lane.indexed) {
        Call* const call = lane.stack[lane.indexed];
        call->namesake = std::exchange(by_id_[{&lane, std::string{call->span.call_id}}], call);
    }
}

CallSpans::Call* CallSpans::take_call(Lane& lane, const model::CallExit& exit)
{
    if (lane.stack.size() > lane.indexed) {
        Call* const innermost = lane.stack.back();
        if (base::is_same_text(innermost->span.call_id, exit.call_id) &&
            base::is_same_text(innermost->span.function->name, exit.function)) {
            return innermost;
        }
    }
    index(lane);
    probe_.first = &lane;
    probe_.second = exit.call_id;
    const auto found = by_id_.find(probe_);
    if (found == by_id_.end()) {
        return nullptr;
    }
    Call** link = &found->second;
    for (int tried = 1; (*link)->span.function->name != exit.function; ++tried) {
        if (!(*link)->namesake || tried == most_namesakes) {
            link = &found->second;
            break;
        }
        link = &(*link)->namesake;
    }
    Call* const call = std::exchange(*link, (*link)->namesake);
    if (!found->second) {
        by_id_.erase(found);
    }
    return call;
}

void CallSpans::exit(const model::Stamp& stamp, const model::CallExit& exit)
{
    // Old writers name no thread at all, so an exit without one may still have an entry.
    const bool has_lane =
        !exit.thread.empty() ||
        lanes_by_name_.contains(LaneName{stamp.origin.index, exit.lane, {exit.thread}});
    Lane* const lane = has_lane ? &lane_of(stamp, exit.thread, exit.lane) : nullptr;
    Call* const call = lane ? take_call(*lane, exit) : nullptr;
    if (!call) {
        const bool names_thread = lane && !exit.thread.empty();
        if (names_thread) {
            advance(*lane, stamp.time);
        }
        handler_.on_orphan_exit(stamp, names_thread ? lane->track : nullptr, exit);
        return;
    }

    const std::uint64_t losses = losses_until(stamp);
    SpanEnd end;
    end.time = advance(*lane, stamp.time);
    end.outcome =
        exit.outcome == model::Outcome::Raised ? SpanOutcome::Raised : SpanOutcome::Returned;
    end.value = exit.value;
    end.duration_ns =
        exit.has_duration ? exit.duration_ns : base::elapsed(call->span.begin, end.time);
    end.is_duration_recorded = exit.has_duration;
    if (call->state == Unfinished::Running) {
        while (lane->stack.back() != call) {
            cut(*lane, lane->losses == losses ? Unfinished::Abandoned : Unfinished::MaybeDiscarded);
        }
        pop(*lane, end);
        // It ran until now, and so did its callers.
        lane->losses = losses;
    } else {
        resume(*call, end);
    }
    call->awaits_exit = false;
    release(call);
}

SpanEnd CallSpans::pop(Lane& lane, SpanEnd end)
{
    const Call& call = *lane.stack.back();
    lane.stack.pop_back();
    lane.indexed = std::min(lane.indexed, lane.stack.size());
    if (!end.is_exit()) {
        end.duration_ns = base::elapsed(call.span.begin, end.time);
    }
    end.self_ns = end.duration_ns - std::min(end.duration_ns, call.callee_ns);
    if (call.caller) {
        base::add_to(call.caller->callee_ns, end.duration_ns);
    }
    handler_.on_end(call.span, end);
    return end;
}

void CallSpans::cut(Lane& lane, Unfinished why)
{
    index(lane);
    Call& call = *lane.stack.back();
    call.state = why;
    call.cut_time = lane.time;
    call.self_ns = pop(lane, {lane.time, SpanOutcome::Cut}).self_ns;
}

void CallSpans::resume(const Call& call, SpanEnd end)
{
    const Thread& thread = *call.span.track->thread;
    auto& spare = spare_[&thread];
    Span rest = call.span;
    if (!spare.empty() && spare.top().first <= call.cut_time) {
        rest.track = &catalog_.tracks()[spare.top().second];
        spare.pop();
    } else {
        rest.track = &catalog_.add_track(thread, TrackKind::Lane,
                                         fmt::format(" resumed {}", spare.size() + 1));
    }
    spare.emplace(end.time, rest.track->index);
    rest.begin = call.cut_time;
    rest.depth = 0;
    rest.is_resumed = true;
    end.self_ns = std::min(call.self_ns, end.duration_ns);
    handler_.on_begin(rest);
    handler_.on_end(rest, end);
}

void CallSpans::end_spans()
{
    for (Lane& lane : lanes_) {
        const Process& process = *lane.track->thread->process;
        const Losses& losses = base::grown_to(losses_by_origin_, process.origin->index);
        const bool may_have_ended = lane.losses != losses.count || !losses.ahead.empty();
        while (!lane.stack.empty()) {
            if (may_have_ended) {
                lane.stack.back()->state = Unfinished::MaybeDiscarded;
            }
            pop(lane, {latest_by_process_[process.index], SpanOutcome::Unfinished});
        }
    }
}

void CallSpans::report_unfinished()
{
    std::vector<const Call*> unfinished;
    for (Call& call : calls_) {
        if (std::exchange(call.awaits_exit, false)) {
            unfinished.push_back(&call);
        }
    }
    std::sort(unfinished.begin(), unfinished.end(),
              [](const Call* left, const Call* right) { return left->number < right->number; });
    for (const Call* call : unfinished) {
        handler_.on_unfinished(call->span, call->state);
    }
}

} // namespace babelcall::analysis
