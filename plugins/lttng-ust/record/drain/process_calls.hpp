#pragma once

#include <map>
#include <memory>

#include <absl/container/flat_hash_map.h>

#include "drain/call_stack.hpp"
#include "drain/shared_reads.hpp"
#include "drain/site_table.hpp"

namespace babelcall::record {

/// Turns the records of one process's threads into calls.
class ProcessCalls {
public:
    struct Thread;

    /// A stack, and the lane of the thread on which its first call was made.
    struct Fiber {
        CallStack stack;
        std::shared_ptr<Thread> first_thread;
        std::uint32_t lane;
    };

    struct Thread : std::enable_shared_from_this<Thread> {
        std::shared_ptr<ThreadLabel> label;
        /// As its process knows it.
        std::int32_t own_tid = 0;
        /// Null until a call is made on the stack that the thread has now.
        Fiber* fiber = nullptr;
        std::uint32_t lanes = 0;
        bool has_ended = false;
        /// Fibers that have finished. Their lanes serve again.
        std::vector<Fiber*> spare_fibers;
    };

    /// `own_pid` is the process's id in its own namespace.
    ProcessCalls(Journal& journal, const Limits& limits, SiteTable& sites, std::uint32_t pid,
                 std::int32_t own_pid, std::string command)
        : journal_{journal}, limits_{limits}, sites_{sites}, pid_{pid}, own_pid_{own_pid},
          command_{std::move(command)}
    {}

    std::shared_ptr<Thread> add_thread(std::int32_t own_tid, std::string_view name);
    bool has_calls() const { return has_calls_; }
    bool has_marks() const { return has_marks_; }

    void enter_function(Thread& thread, std::int64_t time, const CallAddresses& call,
                        std::uint64_t stack_pointer, const Arguments& arguments = {})
    {
        CallStack& stack = stack_of(thread, time);
        if ((call.place & FRAME_ENTRY) != 0) {
            stack.enter_at(
                time, sites_.site_of({call.function, address_in(call.function), call.call_site}),
                stack_pointer, call.place - FRAME_ENTRY, arguments);
        } else {
            stack.enter_function(time, sites_.site_of(call), address_in(call.function),
                                 stack_pointer, static_cast<std::uint16_t>(call.place), arguments);
        }
    }

    static void leave_frame(Thread& thread, std::int64_t time, std::uint64_t position,
                            bool is_tail_call)
    {
        if (thread.fiber && is_tail_call) {
            thread.fiber->stack.make_tail_call(time, position);
        } else if (thread.fiber) {
            thread.fiber->stack.exit_at(time, position, [](const Site&) { return std::nullopt; });
        }
    }

    static void exit_function(Thread& thread, std::int64_t time, std::uint64_t address)
    {
        if (thread.fiber) {
            thread.fiber->stack.exit_function(time, address_in(address));
        }
    }

    /// A coroutine or a fiber may move between threads. So this returns false, and does nothing, if
    /// `may_wait` and the record must follow another thread's that has not been read.
    bool add(Thread& thread, std::int64_t time, const LongRecord& record, std::string_view texts,
             bool may_wait);
    void lose(Thread& thread, std::int64_t time, std::uint64_t count);

    /// As CallStack's.
    void log_open_calls(std::int64_t time);
    /// As CallLog's, for all its stacks.
    std::optional<std::int64_t> send_before(std::int64_t time, std::int64_t now);

private:
    CallStack& stack_of(Thread& thread, std::int64_t time)
    {
        return (thread.fiber ? *thread.fiber : add_fiber(thread, time)).stack;
    }

    Fiber& add_fiber(Thread& thread, std::int64_t time);
    void enter_mark(Thread& thread, std::int64_t time, const LongRecord& record,
                    std::string_view texts);
    bool exit_mark(Thread& thread, std::int64_t time, const LongRecord& record,
                   std::string_view value);
    void unwind(Thread& thread, std::int64_t time, const LongRecord& record, std::string_view type);
    void enter_wait(Thread& thread, std::int64_t time, const LongRecord& record,
                    std::string_view rest);
    void enter_with_values(Thread& thread, std::int64_t time, const LongRecord& record,
                           std::string_view rest);
    void return_with_values(Thread& thread, std::int64_t time, const LongRecord& record,
                            std::string_view rest);
    /// Returns false if the function's definition has not been read.
    bool add_python(Thread& thread, std::int64_t time, const LongRecord& record,
                    std::string_view texts);
    /// As in `12.34 (worker)`, for the id that a thread has in its own process.
    std::string name_of_thread(std::int64_t own_tid) const;
    void finish_fiber(Thread& thread, std::int64_t time);
    void rename(std::int64_t time, std::uint64_t own_tid, std::string_view name);
    void end_thread(Thread& thread, std::int64_t time);

    Journal& journal_;
    const Limits& limits_;
    SiteTable& sites_;
    std::uint32_t pid_;
    std::int32_t own_pid_;
    std::string command_;
    bool has_calls_ = false;
    bool has_marks_ = false;
    bool lacks_results_ = false;
    /// The text of the values in hand.
    std::string values_;
    /// By their own ids.
    absl::flat_hash_map<std::int32_t, std::shared_ptr<ThreadLabel>> labels_;
    /// By writer.
    std::map<std::uint64_t, Fiber> fibers_;
    /// By an address on the stack.
    absl::flat_hash_map<std::uint64_t, Fiber*> suspended_;
    /// The open marks that are on no stack, as in a coroutine, by their BabelcallCall. One that
    /// is not logged has no site.
    absl::flat_hash_map<std::uint64_t, MarkEntry> floating_marks_;
    /// By mangled type.
    absl::flat_hash_map<std::string, std::string> exception_names_;
};

} // namespace babelcall::record
