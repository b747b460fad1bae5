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
        return position < target || (target < origin && position >= origin);
    }
};

/// The open calls of one thread or fiber. It ends each call that was left without an exit, so that
/// the calls in its log nest as the program's did.
class CallStack {
public:
    CallStack(Journal& journal, std::shared_ptr<ThreadLabel> thread, std::uint32_t lane)
        : log_{journal, std::move(thread), lane}
    {}

    CallLog& log() { return log_; }

    /// `place` tells apart the functions that are inlined in one frame.
    void enter_function(std::int64_t time, Site& site, std::uint64_t address,
                        std::uint64_t stack_pointer, std::uint16_t place)
    {
        if (!frames_.empty() &&
            (stack_pointer > frames_.back().position || frames_.back().may_be_left)) [[unlikely]] {
            end_earlier_call(time, address, stack_pointer, place);
        }
        const std::uint64_t number = log_.enter_function(time, site);
        frames_.push_back({address, stack_pointer, &site, number, place});
    }

    void exit_function(std::int64_t time, std::uint64_t address)
    {
        if (!frames_.empty() && frames_.back().address == address && !frames_.back().details)
            [[likely]] {
            log_.exit_function(time, *frames_.back().function);
            frames_.pop_back();
        } else {
            exit_any_function(time, address);
        }
    }

    /// `call` is the address of its BabelcallCall, which must be on the stack.
    void enter_mark(std::int64_t time, Site& site, std::uint64_t call, std::string_view args,
                    std::string_view kwargs);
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
    struct KeptOutcome {
        bool has_raised = false;
        std::string value;
    };

    /// What few functions' calls have.
    struct Details {
        /// Of a mark, and of a function that has its own.
        std::optional<MarkEntry> mark;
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
        Site* function;
        /// Of its entry.
        std::uint64_t number;
        std::uint16_t place;
        /// It is inlined in a frame that has caught an exception, and Clang calls no hook for
        /// those.
        bool may_be_left = false;
        std::unique_ptr<Details> details;
    };

    Details& details_of(Frame& frame);
    void end_earlier_call(std::int64_t time, std::uint64_t address, std::uint64_t position,
                          std::uint16_t place);
    void exit_any_function(std::int64_t time, std::uint64_t address);
    bool merge_with_function(Site& site, std::uint64_t call, std::string_view args,
                             std::string_view kwargs);
    /// The indexes of the functions that have the innermost one's stack pointer, outermost first.
    std::vector<std::size_t> innermost_frame() const;
    void leave_until(std::size_t depth, std::int64_t time, Outcome outcome);
    void pop(std::int64_t time, std::optional<Outcome> outcome);

    CallLog log_;
    std::vector<Frame> frames_;
    std::vector<std::unique_ptr<Details>> spare_details_;
    /// Of the latest exception.
    KeptOutcome latest_raised_;
};

} // namespace babelcall::record
