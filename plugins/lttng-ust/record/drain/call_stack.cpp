#include "drain/call_stack.hpp"

#include <algorithm>

#include "base/time.hpp"
#include "model/calls.hpp"
#include "text/function_names.hpp"

namespace babelcall::record {
namespace {

constexpr Outcome left_by_jump{false, model::left_by_jump};
constexpr Outcome no_value{false, "(no value)"};

} // namespace

CallStack::Details& CallStack::details_of(Frame& frame)
{
    if (!frame.details && spare_details_.empty()) {
        frame.details = std::make_unique<Details>();
    } else if (!frame.details) {
        frame.details = std::move(spare_details_.back());
        spare_details_.pop_back();
        *frame.details = {};
    }
    return *frame.details;
}

/// Without an outcome, the function's own exit has come.
void CallStack::pop(std::int64_t time, std::optional<Outcome> outcome)
{
    Frame frame = std::move(frames_.back());
    frames_.pop_back();
    const Details* const details = frame.details.get();
    if (details && details->outcome) {
        outcome = {details->outcome->has_raised, details->outcome->value};
    } else if (outcome && frame.state == State::MayBeLeft) {
        outcome = {latest_raised_.has_raised, latest_raised_.value};
    }
    if (!keeps(frame, time)) {
        // It leaves nothing in the log.
    } else if (frame.site->is_mark) {
        log_.exit_mark(time, log_.mark_entry(*frame.site, frame.number, frame.time),
                       outcome.value_or(no_value));
    } else if (outcome) {
        log_.exit_function(time, *frame.site, *outcome);
    } else {
        log_.exit_function(time, *frame.site);
    }
    if (frame.details) {
        spare_details_.push_back(std::move(frame.details));
    }
}

void CallStack::leave_until(std::size_t depth, std::int64_t time, Outcome outcome)
{
    while (frames_.size() > depth) {
        pop(time, outcome);
    }
}

void CallStack::leave_all(std::int64_t time)
{
    end_tail_calls();
    leave_until(0, time, left_by_jump);
}

/// One place in one frame has one call at a time. So an open call of the same place was left by a
/// jump that no hook saw, such as that of a runtime which is linked statically.
void CallStack::end_earlier_call(std::int64_t time, std::uint64_t address, std::uint64_t position,
                                 std::uint16_t place)
{
    end_tail_calls();
    for (std::size_t i = frames_.size(); i-- > 0;) {
        const Frame& frame = frames_[i];
        if (frame.address == address && frame.position == position && frame.place == place) {
            return leave_until(i, time, left_by_jump);
        }
        // A mark lies above the stack pointer of its own function.
        if (frame.position > position && (frame.is_function() || address == 0)) {
            return;
        }
    }
}

void CallStack::exit_any_function(std::int64_t time, std::uint64_t address)
{
    end_tail_calls();
    // It is not here if it began before a fork or a loss.
    const auto found =
        std::ranges::find(frames_.rbegin(), frames_.rend(), address, &Frame::address);
    if (address != 0 && found != frames_.rend()) {
        leave_until(static_cast<std::size_t>(frames_.rend() - found), time, left_by_jump);
        pop(time, std::nullopt);
    }
}

/// A mark is its function's own if it lies in that function's frame. The name rules out a mark of
/// something else, such as one step of the function.
bool CallStack::merge_with_function(std::int64_t time, Site& site, std::uint64_t call,
                                    const Arguments& arguments)
{
    Frame* const frame = frames_.empty() ? nullptr : &frames_.back();
    if (!frame || frame->site->is_mark || frame->position == python_position ||
        (call < frame->position) != frame->is_known_by_position) {
        return false;
    }
    Site& function = *frame->site;
    // Under -mfentry, the marks of inlined functions lie in the frame too.
    if (function.own_mark != &site && (!function.name.empty() || frame->is_known_by_position) &&
        !text::is_name_of(site.name, function.name)) {
        return false;
    }
    function.own_mark = &site;
    if (log_.is_sent(frame->number)) {
        return false;
    }
    frame->site = &site;
    frame->standing = judge(site, frames_.size() - 1);
    details_of(*frame).call = call;
    if (frame->number == not_logged) {
        log_entry(*frame, time, arguments);
    } else if (frame->standing.is_wanted) {
        log_.replace_entry(frame->number, site, arguments);
    } else {
        log_.withdraw(std::exchange(frame->number, not_logged));
    }
    return true;
}

void CallStack::enter_mark(std::int64_t time, Site& site, std::uint64_t call,
                           const Arguments& arguments)
{
    end_tail_calls();
    if (!merge_with_function(time, site, call, arguments)) {
        end_earlier_call(time, 0, call, 0);
        details_of(push(time, site, 0, call, arguments)).call = call;
    }
}

void CallStack::end_tail_calls(std::uint64_t running)
{
    while (!frames_.empty() && frames_.back().state == State::InTailCall &&
           frames_.back().position != running) {
        for (const std::uint64_t position = frames_.back().position; is_on_top(position);) {
            pop(tail_time_, std::nullopt);
        }
    }
}

std::optional<std::int64_t> CallStack::end_silent_tail_calls(std::int64_t now)
{
    constexpr std::int64_t patience_ns = 200 * base::ns_per_ms;
    if (!frames_.empty() && frames_.back().state == State::InTailCall &&
        now - patience_ns < tail_time_) {
        return tail_time_;
    }
    end_tail_calls();
    return {};
}

bool CallStack::uncover(std::int64_t time, std::uint64_t position)
{
    end_tail_calls();
    for (std::size_t i = frames_.size(); i-- > 0;) {
        if (frames_[i].position == position) {
            leave_until(i + 1, time, left_by_jump);
            return true;
        }
        if (frames_[i].position > position && frames_[i].position != python_position) {
            break;
        }
    }
    return false;
}

void CallStack::enter_at(std::int64_t time, Site& site, std::uint64_t position,
                         std::uint64_t tail_caller, const Arguments& arguments)
{
    // A program may go from tail call to tail call for ever.
    constexpr std::uint16_t longest_chain = 1000;
    end_tail_calls(tail_caller);
    std::uint16_t jumps = 0;
    if (tail_caller == position && is_on_top(position)) {
        jumps = std::min<std::uint16_t>(frames_.back().place + 1, longest_chain);
        frames_.back().state = State::Running;
        if (frames_.back().place == longest_chain) {
            pop(time, std::nullopt);
        }
    } else if (!frames_.empty() && frames_.back().position <= position) {
        // One position has one call at a time. So this one was left by a jump that no hook saw.
        for (bool is_open = uncover(time, position); is_open; is_open = is_on_top(position)) {
            pop(time, left_by_jump);
        }
    }
    Frame& frame = push(time, site, site.offset | std::uint64_t{1} << 63, position, arguments);
    frame.place = jumps;
    frame.is_known_by_position = true;
}

void CallStack::make_tail_call(std::int64_t time, std::uint64_t position)
{
    if (uncover(time, position)) {
        frames_.back().state = State::InTailCall;
        tail_time_ = time;
    }
}

void CallStack::enter_python(std::int64_t time, Site& site, std::uint64_t tail_caller,
                             bool is_ignored, const Arguments& arguments)
{
    end_tail_calls(tail_caller);
    Standing standing = judge(site, frames_.size());
    standing.is_ignored |= is_ignored;
    standing.is_wanted &= !is_ignored;
    log_entry(frames_.emplace_back(Frame{site.offset, python_position, &site, standing}), time,
              arguments);
}

void CallStack::exit_python(std::int64_t time, const Site* site, std::optional<Outcome> outcome)
{
    end_tail_calls();
    tail_time_ = time;
    if (!site) {
        const auto first = std::ranges::find(frames_, python_position, &Frame::position);
        return leave_until(static_cast<std::size_t>(first - frames_.begin()), time,
                           outcome.value_or(no_value));
    }
    // It is not here if it began before a fork, a loss or the recording.
    if (const auto found = std::ranges::find(frames_.rbegin(), frames_.rend(), site, &Frame::site);
        found != frames_.rend()) {
        leave_until(static_cast<std::size_t>(frames_.rend() - found), time, left_by_jump);
        pop(time, outcome);
    }
}

void CallStack::log_open_calls(std::int64_t time)
{
    for (Frame& frame : frames_) {
        if (const Details* const kept = frame.details.get(); frame.number == not_logged) {
            log_entry(frame, time, kept ? Arguments{kept->args, kept->kwargs} : Arguments{});
        }
    }
}

bool CallStack::exit_mark(std::int64_t time, std::uint64_t call, std::uint64_t stack_pointer,
                          Outcome outcome, CallLog& exit_log)
{
    if (&exit_log == &log_) {
        end_tail_calls();
    }
    const auto found = std::find_if(frames_.rbegin(), frames_.rend(), [&](const Frame& frame) {
        return frame.details && frame.details->call == call;
    });
    if (call == 0 || found == frames_.rend()) {
        return false;
    }
    const auto index = static_cast<std::size_t>(frames_.rend() - found) - 1;
    while (&exit_log == &log_ && frames_.size() > index + 1 &&
           frames_.back().position < stack_pointer) {
        pop(time, left_by_jump);
    }
    Details& details = *frames_[index].details;
    details.call = 0;
    // A scope's destructor cannot see the exception's type, and a C mark not even the exception.
    const bool is_raised_by_type =
        details.outcome && (!outcome.has_raised || outcome.value.starts_with("unknown: "));
    if (!is_raised_by_type) {
        details.outcome = {outcome.has_raised, std::string{outcome.value}};
    }
    details.exception = 0;
    if (frames_[index].is_function()) {
        return true;
    }
    // Calls that are still above it have crossed it, as those of coroutines do.
    if (const Frame& frame = frames_[index]; details.outcome && keeps(frame, time)) {
        exit_log.exit_mark(time, log_.mark_entry(*frame.site, frame.number, frame.time),
                           {details.outcome->has_raised, details.outcome->value});
    }
    spare_details_.push_back(std::move(frames_[index].details));
    frames_.erase(frames_.begin() + static_cast<std::ptrdiff_t>(index));
    return true;
}

std::vector<std::size_t> CallStack::innermost_frame() const
{
    std::vector<std::size_t> indexes;
    for (std::size_t i = frames_.size(); i-- > 0;) {
        if (!frames_[i].is_function()) {
            continue;
        }
        if (frames_[i].position == python_position ||
            (!indexes.empty() && frames_[i].position != frames_[indexes.back()].position)) {
            break;
        }
        indexes.push_back(i);
    }
    std::ranges::reverse(indexes);
    return indexes;
}

void CallStack::jump(std::int64_t time, Jump jump)
{
    end_tail_calls();
    while (!frames_.empty() && jump.leaves(frames_.back().position)) {
        pop(time, left_by_jump);
    }
    // A function that calls setjmp() is never inlined, and never makes that call in inlined code.
    if (const auto frame = innermost_frame();
        frame.size() > 1 && frames_[frame[0]].position == jump.target) {
        leave_until(frame[1], time, left_by_jump);
    }
}

void CallStack::unwind(std::int64_t time, Jump jump, std::uint64_t exception, Outcome outcome)
{
    end_tail_calls();
    latest_raised_ = {outcome.has_raised, std::string{outcome.value}};
    while (!frames_.empty() && jump.leaves(frames_.back().position)) {
        pop(time, outcome);
    }
    // The frame's destructors and exit hooks run next. Its calls that end before a catch have
    // raised.
    const auto frame = innermost_frame();
    for (std::size_t i = frames_.size();
         i-- > 0 && (!frames_[i].is_function() || (!frame.empty() && i >= frame[0]));) {
        if (Details& details = details_of(frames_[i]); !details.outcome) {
            details.outcome = latest_raised_;
            details.exception = exception;
        }
        if (!frames_[i].is_function() && (frame.empty() || i < frame[0])) {
            break;
        }
    }
}

void CallStack::catch_exception(std::int64_t time, std::uint64_t stack_pointer,
                                std::uint64_t exception,
                                const std::function<std::optional<unsigned>()>& find_inlining)
{
    const auto frame = innermost_frame();
    if (frame.size() > 1 && frames_[frame[0]].position == stack_pointer) {
        if (const auto inlining = find_inlining(); !inlining) {
            for (const std::size_t index : std::span{frame}.subspan(1)) {
                frames_[index].state = State::MayBeLeft;
            }
        } else if (*inlining + 1 < frame.size()) {
            leave_until(frame[*inlining + 1], time, {true, latest_raised_.value});
        }
    }
    for (std::size_t i = frames_.size(); i-- > 0 && frames_[i].details;) {
        if (Details& details = *frames_[i].details; details.exception == exception) {
            details.outcome.reset();
            details.exception = 0;
        }
    }
}

} // namespace babelcall::record
