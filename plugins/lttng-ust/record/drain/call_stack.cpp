#include "drain/call_stack.hpp"

#include <algorithm>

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
    } else if (outcome && frame.may_be_left) {
        outcome = {latest_raised_.has_raised, latest_raised_.value};
    }
    if (details && details->mark) {
        log_.exit_mark(time, *details->mark, outcome.value_or(no_value));
    } else if (outcome) {
        log_.exit_function(time, *frame.function, *outcome);
    } else {
        log_.exit_function(time, *frame.function);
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
    leave_until(0, time, left_by_jump);
}

/// One place in one frame has one call at a time. So an open call of the same place was left by a
/// jump that no hook saw, such as that of a runtime which is linked statically.
void CallStack::end_earlier_call(std::int64_t time, std::uint64_t address, std::uint64_t position,
                                 std::uint16_t place)
{
    for (std::size_t i = frames_.size(); i-- > 0;) {
        const Frame& frame = frames_[i];
        if (frame.address == address && frame.position == position && frame.place == place) {
            return leave_until(i, time, left_by_jump);
        }
        // A mark lies above the stack pointer of its own function.
        if (frame.position > position && (frame.function || address == 0)) {
            return;
        }
    }
}

void CallStack::exit_any_function(std::int64_t time, std::uint64_t address)
{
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
bool CallStack::merge_with_function(Site& site, std::uint64_t call, std::string_view args,
                                    std::string_view kwargs)
{
    Frame* const frame = frames_.empty() ? nullptr : &frames_.back();
    if (!frame || !frame->function || (frame->details && frame->details->mark) ||
        call < frame->position) {
        return false;
    }
    Site& function = *frame->function;
    if (function.own_mark != &site && !function.name.empty() &&
        !text::is_name_of(site.name, function.name)) {
        return false;
    }
    function.own_mark = &site;
    const auto entry = log_.mark_entry(frame->number, site, args, kwargs);
    if (entry) {
        details_of(*frame).mark = entry;
        frame->details->call = call;
    }
    return entry.has_value();
}

void CallStack::enter_mark(std::int64_t time, Site& site, std::uint64_t call, std::string_view args,
                           std::string_view kwargs)
{
    if (merge_with_function(site, call, args, kwargs)) {
        return;
    }
    end_earlier_call(time, 0, call, 0);
    const MarkEntry entry = log_.enter_mark(time, site, args, kwargs);
    Details& details = details_of(frames_.emplace_back(Frame{0, call, nullptr, entry.number, 0}));
    details.mark = entry;
    details.call = call;
}

bool CallStack::exit_mark(std::int64_t time, std::uint64_t call, std::uint64_t stack_pointer,
                          Outcome outcome, CallLog& exit_log)
{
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
    if (frames_[index].function) {
        return true;
    }
    // Calls that are still above it have crossed it, as those of coroutines do.
    if (details.mark && details.outcome) {
        exit_log.exit_mark(time, *details.mark,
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
        if (!frames_[i].function) {
            continue;
        }
        if (!indexes.empty() && frames_[i].position != frames_[indexes.back()].position) {
            break;
        }
        indexes.push_back(i);
    }
    std::ranges::reverse(indexes);
    return indexes;
}

void CallStack::jump(std::int64_t time, Jump jump)
{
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
    latest_raised_ = {outcome.has_raised, std::string{outcome.value}};
    while (!frames_.empty() && jump.leaves(frames_.back().position)) {
        pop(time, outcome);
    }
    // The frame's destructors and exit hooks run next. Its calls that end before a catch have
    // raised.
    const auto frame = innermost_frame();
    for (std::size_t i = frames_.size(); i-- > 0 && (frames_[i].function ? i >= frame[0] : true);) {
        if (Details& details = details_of(frames_[i]); !details.outcome) {
            details.outcome = latest_raised_;
            details.exception = exception;
        }
        if (!frames_[i].function && (frame.empty() || i < frame[0])) {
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
                frames_[index].may_be_left = true;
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
