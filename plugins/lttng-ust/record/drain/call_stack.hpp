#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "drain/call_log.hpp"

namespace babelcall::record {

/// A thread's stack pointer before and after a jump or a step of an exception.
struct Jump {
    std::uint64_t target;
    std::uint64_t origin;

    /// A jump downwards is one from an alternate signal stack that lies higher.
    bool leaves(std::uint64_t position) const
    {
        return position < target ||
               (target < origin && position >= origin && position != UINT64_MAX);
    }
};

/// The open calls of one thread or fiber. It ends each call that was left without an exit, so that
/// the calls in its log nest as the program's did.
class CallStack {
public:
    CallStack(Journal& journal, const Limits& limits, std::shared_ptr<ThreadLabel> thread,
              std::uint32_t lane)
        : limits_{limits}, log_{journal, limits, std::move(thread), lane}
    {}

    CallLog& log() { return log_; }

    /// `place` tells apart the functions that are inlined in one frame.
    void enter_function(std::int64_t time, Site& site, std::uint64_t address,
                        std::uint64_t stack_pointer, std::uint16_t place,
                        const Arguments& arguments = {})
    {
        if (!frames_.empty() && (stack_pointer > frames_.back().position ||
                                 frames_.back().state != State::Running)) [[unlikely]] {
            end_earlier_call(time, address, stack_pointer, place);
        }
        push(time, site, address, stack_pointer, arguments).place = place;
    }

    void exit_function(std::int64_t time, std::uint64_t address)
    {
        if (!frames_.empty() && frames_.back().address == address && !frames_.back().details)
            [[likely]] {
            if (keeps(frames_.back(), time)) {
                log_.exit_function(time, *frames_.back().site);
            }
            frames_.pop_back();
        } else {
            exit_any_function(time, address);
        }
    }

    /// For a call that is known by its position: one of -mfentry, or a wait. `tail_caller` is as
    /// the shared memory has it.
    void enter_at(std::int64_t time, Site& site, std::uint64_t position, std::uint64_t tail_caller,
                  const Arguments& arguments);
    /// It also ends the calls that jumped to this one. `outcome_of` gets the site of each.
    template <typename OutcomeOf>
    void exit_at(std::int64_t time, std::uint64_t position, OutcomeOf outcome_of)
    {
        for (bool is_open = uncover(time, position); is_open; is_open = is_on_top(position)) {
            pop(time, outcome_of(*frames_.back().site));
        }
        tail_time_ = time;
    }
    /// The call at this position jumps to a function that will return in its place.
    void make_tail_call(std::int64_t time, std::uint64_t position);
    /// No hook may see such a jump return. So the call ends at the last sign of it, once another
    /// record shows that it is over, or none has come for a while. Returns the time of that sign if
    /// the call is still open.
    std::optional<std::int64_t> end_silent_tail_calls(std::int64_t now);

    void enter_python(std::int64_t time, Site& site, std::uint64_t tail_caller, bool is_ignored,
                      const Arguments& arguments);
    /// Without a site, all Python calls end.
    void exit_python(std::int64_t time, const Site* site, std::optional<Outcome> outcome);

    /// Whether a call that began now would be recorded.
    bool wants(const Site& site) const { return judge(site, frames_.size()).is_wanted; }
    /// The recording has been switched on: logs the calls that began while it was off.
    void log_open_calls(std::int64_t time);

    /// `call` is the address of its BabelcallCall, which must be on the stack.
    void enter_mark(std::int64_t time, Site& site, std::uint64_t call, const Arguments& arguments);
    /// Takes the call off the stack. Returns false if it is not here. `exit_log` gets the exit,
    /// unless the mark is a function's own, which ends with that function.
    bool exit_mark(std::int64_t time, std::uint64_t call, std::uint64_t stack_pointer,
                   Outcome outcome, CallLog& exit_log);

    void jump(std::int64_t time, Jump jump);
    /// `outcome` is that of the calls which the exception leaves.
    void unwind(std::int64_t time, Jump jump, std::uint64_t exception, Outcome outcome);
    /// `find_inlining` gives how many inlined calls enclose the handler, if that is known.
    void catch_exception(std::int64_t time, std::uint64_t stack_pointer, std::uint64_t exception,
                         const std::function<std::optional<unsigned>()>& find_inlining);
    /// The stack will not run again.
    void leave_all(std::int64_t time);
    /// After a loss, any of the calls may have ended.
    void forget() { frames_.clear(); }

private:
    static constexpr std::uint64_t not_logged = UINT64_MAX;

    /// Python's frames are not on the machine's stack, so no jump leaves them.
    static constexpr std::uint64_t python_position = UINT64_MAX;

    enum class State : std::uint8_t {
        Running,
        /// It is inlined in a frame that has caught an exception, and Clang calls no hook for
        /// those.
        MayBeLeft,
        InTailCall,
    };

    struct KeptOutcome {
        bool has_raised = false;
        std::string value;
    };

    /// What few functions' calls have.
    struct Details {
        /// Of a call that is wanted, while the recording is off.
        std::string args;
        std::string kwargs;
        /// The mark's BabelcallCall, until its exit.
        std::uint64_t call = 0;
        /// How the call ends, if that is settled: its mark has ended, or an exception has come.
        std::optional<KeptOutcome> outcome;
        /// The exception that is running the frame's destructors.
        std::uint64_t exception = 0;
    };

    struct Frame {
        /// The function's; 0 for a mark.
        std::uint64_t address;
        /// A function's stack pointer, or the address of a mark's BabelcallCall.
        std::uint64_t position;
        /// That of its mark, if a function has one of its own.
        Site* site;
        Standing standing;
        /// Of its entry in the log.
        std::uint64_t number = not_logged;
        std::int64_t time = 0;
        /// For a call that is known by its position: how many jumps in a row led to it.
        std::uint16_t place = 0;
        State state = State::Running;
        /// Its position is the top of its frame, not the bottom.
        bool is_known_by_position = false;
        std::unique_ptr<Details> details;

        bool is_function() const { return address != 0; }
    };

    Standing judge(const Site& site, std::size_t depth) const
    {
        return limits_.judge(depth == 0 ? Standing{} : frames_[depth - 1].standing, site.traits);
    }

    Frame& push(std::int64_t time, Site& site, std::uint64_t address, std::uint64_t position,
                const Arguments& arguments)
    {
        const Standing standing = judge(site, frames_.size());
        Frame& frame = frames_.emplace_back(Frame{address, position, &site, standing});
        log_entry(frame, time, arguments);
        return frame;
    }

    void log_entry(Frame& frame, std::int64_t time, const Arguments& arguments)
    {
        if (frame.standing.is_wanted && !limits_.is_paused()) [[likely]] {
            frame.number = log_.enter(time, *frame.site, arguments);
            frame.time = log_.latest_time();
        } else if (frame.standing.is_wanted &&
                   arguments.args.size() + arguments.kwargs.size() > 0) {
            details_of(frame).args = arguments.args;
            frame.details->kwargs = arguments.kwargs;
        }
    }

    /// Whether the call's exit is to be logged.
    bool keeps(const Frame& frame, std::int64_t time)
    {
        return frame.number != not_logged &&
               log_.keeps(*frame.site, frame.number, time - frame.time);
    }

    bool is_on_top(std::uint64_t position) const
    {
        return !frames_.empty() && frames_.back().position == position;
    }
    /// Ends the calls above the one at this position. Returns false if there is no such call.
    bool uncover(std::int64_t time, std::uint64_t position);
    /// Ends the innermost calls that have made a tail call, up to the one at `running`.
    void end_tail_calls(std::uint64_t running = 0);
    Details& details_of(Frame& frame);
    void end_earlier_call(std::int64_t time, std::uint64_t address, std::uint64_t position,
                          std::uint16_t place);
    void exit_any_function(std::int64_t time, std::uint64_t address);
    bool merge_with_function(std::int64_t time, Site& site, std::uint64_t call,
                             const Arguments& arguments);
    /// The indexes of the functions that have the innermost one's stack pointer, outermost first.
    std::vector<std::size_t> innermost_frame() const;
    void leave_until(std::size_t depth, std::int64_t time, Outcome outcome);
    void pop(std::int64_t time, std::optional<Outcome> outcome);

    const Limits& limits_;
    CallLog log_;
    std::vector<Frame> frames_;
    std::vector<std::unique_ptr<Details>> spare_details_;
    /// The last sign of the innermost tail call.
    std::int64_t tail_time_ = 0;
    /// Of the latest exception.
    KeptOutcome latest_raised_;
};

} // namespace babelcall::record
