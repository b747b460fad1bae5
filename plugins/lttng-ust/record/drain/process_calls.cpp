#include "drain/process_calls.hpp"

#include <bit>
#include <cstring>

#include <babelcall/detail/abi.h>

#include "drain/waits.hpp"
#include "names/demangle.hpp"
#include "text/clean.hpp"

namespace babelcall::record {
namespace {

using batch::NoteKind;

/// A text of a record, fit for a batch. The writer has cleaned it, unless the program is faulty.
class CleanText {
public:
    explicit CleanText(std::string_view bytes, std::size_t limit = MOST_TEXT_BYTES)
        : view_{bytes.substr(0, limit)}
    {
        if (!text::is_utf8(view_)) {
            // Cleaning makes up to six bytes of one.
            view_ = cleaned_ = text::clean(view_.substr(0, limit / 6));
        }
    }
    CleanText(const CleanText&) = delete;
    CleanText& operator=(const CleanText&) = delete;

    operator std::string_view() const { return view_; }

private:
    std::string_view view_;
    std::string cleaned_;
};

/// A mark is in a frame of the function that made it, just above the library's own frames.
bool is_on_stack(std::uint64_t call, std::uint64_t stack_pointer)
{
    constexpr std::uint64_t largest_frame = std::uint64_t{8} << 20;
    return call - stack_pointer < largest_frame;
}

} // namespace

std::shared_ptr<ProcessCalls::Thread> ProcessCalls::add_thread(std::int32_t own_tid,
                                                               std::string_view name)
{
    auto thread = std::make_shared<Thread>();
    thread->own_tid = own_tid;
    thread->label = labels_[own_tid] = std::make_shared<ThreadLabel>(ThreadLabel{
        pid_, own_tid == own_pid_ ? pid_ : static_cast<std::uint32_t>(own_tid), text::clean(name)});
    return thread;
}

ProcessCalls::Fiber& ProcessCalls::add_fiber(Thread& thread, std::int64_t time)
{
    if (!std::exchange(has_calls_, true)) {
        // A reader puts a note after the calls of the same instant.
        journal_.add_start(time - 1, pid_, command_);
    }
    if (!thread.spare_fibers.empty()) {
        thread.fiber = thread.spare_fibers.back();
        thread.spare_fibers.pop_back();
        return *thread.fiber;
    }
    Fiber fiber{
        {journal_, limits_, thread.label, thread.lanes}, thread.shared_from_this(), thread.lanes++};
    const std::uint64_t writer = fiber.stack.log().writer();
    thread.fiber = &fibers_.emplace(writer, std::move(fiber)).first->second;
    return *thread.fiber;
}

void ProcessCalls::finish_fiber(Thread& thread, std::int64_t time)
{
    if (Fiber* const fiber = std::exchange(thread.fiber, nullptr)) {
        fiber->stack.leave_all(time);
        fiber->first_thread->spare_fibers.push_back(fiber);
    }
}

void ProcessCalls::enter_mark(Thread& thread, std::int64_t time, const LongRecord& record,
                              std::string_view texts)
{
    has_marks_ = true;
    const std::uint64_t call = record.numbers[0];
    Site& site = sites_.mark_named(CleanText{take_text(texts), BABELCALL_VALUE_SIZE});
    const CleanText args{take_text(texts)};
    const CleanText kwargs{take_text(texts)};
    CallStack& stack = stack_of(thread, time);
    if (is_on_stack(call, record.numbers[1])) {
        stack.enter_mark(time, site, call, {args, kwargs});
    } else if (CallLog& log = stack.log(); stack.wants(site) && !limits_.is_paused()) {
        const std::uint64_t number = log.enter(time, site, {args, kwargs});
        floating_marks_[call] = log.mark_entry(site, number, log.latest_time());
    } else {
        floating_marks_[call] = {.time = time};
    }
}

std::string ProcessCalls::name_of_thread(std::int64_t own_tid) const
{
    const auto label = labels_.find(static_cast<std::int32_t>(own_tid));
    return label == labels_.end()
               ? fmt::format("{}.{}", pid_, own_tid)
               : fmt::format("{}.{} ({})", pid_, label->second->tid, label->second->name);
}

void ProcessCalls::enter_wait(Thread& thread, std::int64_t time, const LongRecord& record,
                              std::string_view rest)
{
    const WaitText wait = describe_wait(record, rest, sites_,
                                        [this](std::int64_t tid) { return name_of_thread(tid); });
    Site& site = sites_.function_named(wait.function, record.numbers[1], true);
    stack_of(thread, time)
        .enter_at(time, site, record.numbers[0], wait.tail_caller,
                  {CleanText{wait.args}, CleanText{wait.kwargs}});
}

void ProcessCalls::enter_with_values(Thread& thread, std::int64_t time, const LongRecord& record,
                                     std::string_view rest)
{
    const auto take_word = [&] {
        std::uint64_t word = 0;
        if (rest.size() >= sizeof word) {
            std::memcpy(&word, rest.data(), sizeof word);
            rest.remove_prefix(sizeof word);
        }
        return word;
    };
    const auto [function, stack_pointer, place] = record.numbers;
    const std::uint64_t call_site = take_word();
    symbols::Snapshot snapshot;
    snapshot.mask = take_word();
    for (std::uint64_t bits = snapshot.mask; bits != 0; bits &= bits - 1) {
        snapshot.registers[static_cast<std::size_t>(std::countr_zero(bits))] = take_word();
    }
    snapshot.stack_pointer = stack_pointer;
    snapshot.stack = rest;
    const auto text_of = [&](const symbols::Signature* signature) {
        values_.clear();
        if (signature) {
            signature->append_arguments(values_, snapshot);
        }
        return Arguments{signature && values_.size() <= MOST_TEXT_BYTES ? std::string_view{values_}
                                                                        : "?"};
    };
    if ((place & FRAME_ENTRY) != 0) {
        Site& site = sites_.site_of({function, address_in(function), call_site});
        return stack_of(thread, time)
            .enter_at(time, site, stack_pointer, place - FRAME_ENTRY, text_of(site.signature));
    }
    if (!std::exchange(lacks_results_, true)) {
        journal_.add_unrecorded(
            time, "the results of functions that are built with -finstrument-functions");
    }
    const CallAddresses call{function, place, call_site};
    enter_function(thread, time, call, stack_pointer, text_of(sites_.signature_of(call)));
}

void ProcessCalls::return_with_values(Thread& thread, std::int64_t time, const LongRecord& record,
                                      std::string_view rest)
{
    // rax and rdx, and then xmm0 and xmm1.
    constexpr std::size_t first_vector = 17;
    constexpr std::size_t vectors_size = 2 * sizeof(std::uint64_t);
    symbols::Snapshot snapshot;
    snapshot.mask = 0b11;
    snapshot.registers[0] = record.numbers[1];
    snapshot.registers[1] = record.numbers[2];
    if (rest.size() >= vectors_size) {
        snapshot.mask |= 0b11 << first_vector;
        std::memcpy(&snapshot.registers[first_vector], rest.data(), vectors_size);
    }
    thread.fiber->stack.exit_at(
        time, record.numbers[0], [&](const Site& site) -> std::optional<Outcome> {
            if (!site.signature || !site.signature->result) {
                return {};
            }
            values_.clear();
            site.signature->result->append_to(values_, snapshot);
            return Outcome{false,
                           values_.size() <= MOST_TEXT_BYTES ? std::string_view{values_} : "?"};
        });
}

bool ProcessCalls::add_python(Thread& thread, std::int64_t time, const LongRecord& record,
                              std::string_view texts)
{
    const auto [number, second, third] = record.numbers;
    const std::uint64_t kind = record.time_and_kind % (1 << RECORD_KIND_BITS);
    const CleanText first_text{take_text(texts)};
    const CleanText second_text{take_text(texts)};
    if (kind == RECORD_PYTHON_FUNCTION) {
        sites_.add_python_function(number, {std::string{first_text}, std::string{second_text},
                                            static_cast<std::uint32_t>(second)});
        return true;
    }
    Site* const site = sites_.python_function(number);
    if (kind == RECORD_PYTHON_ENTRY && site) {
        stack_of(thread, time)
            .enter_python(time, *site, second, third != 0, {first_text, second_text});
    } else if (kind == RECORD_PYTHON_EXIT && thread.fiber && (site || number == 0)) {
        const Outcome outcome{second != 0, first_text};
        thread.fiber->stack.exit_python(
            time, site,
            outcome.has_raised || !outcome.value.empty() ? std::optional{outcome} : std::nullopt);
    }
    return site || number == 0;
}

bool ProcessCalls::exit_mark(Thread& thread, std::int64_t time, const LongRecord& record,
                             std::string_view value)
{
    const std::uint64_t call = record.numbers[0];
    const CleanText clean_value{value};
    const Outcome outcome{record.numbers[2] == BABELCALL_RAISED, clean_value};
    CallStack& stack = stack_of(thread, time);
    if (const auto floating = floating_marks_.find(call); floating != floating_marks_.end()) {
        // A later call may have the same address, and may have been read first.
        if (floating->second.time > time) {
            return false;
        }
        const MarkEntry& entry = floating->second;
        const auto first = fibers_.find(entry.writer);
        if (entry.site &&
            (first == fibers_.end() ||
             first->second.stack.log().keeps(*entry.site, entry.number, time - entry.time))) {
            stack.log().exit_mark(time, entry, outcome);
        }
        floating_marks_.erase(floating);
        return true;
    }
    const auto ends_on = [&](CallStack& each) {
        return each.exit_mark(time, call, record.numbers[1], outcome, stack.log());
    };
    // A fiber that switches by its own assembler may bring a mark from another thread.
    return ends_on(stack) ||
           std::ranges::any_of(fibers_, [&](auto& each) { return ends_on(each.second.stack); });
}

void ProcessCalls::unwind(Thread& thread, std::int64_t time, const LongRecord& record,
                          std::string_view type)
{
    Outcome outcome{false, "(left as its thread ended)"};
    if (record.time_and_kind % (1 << RECORD_KIND_BITS) == RECORD_UNWIND) {
        const auto [known, is_new] =
            exception_names_.try_emplace(std::string{type.substr(0, BABELCALL_VALUE_SIZE)});
        if (is_new) {
            known->second = type.empty() ? BABELCALL_UNSEEN_EXCEPTION
                                         : std::string{CleanText{names::type_name(known->first)}};
        }
        outcome = {true, known->second};
    }
    thread.fiber->stack.unwind(time, {record.numbers[0], record.numbers[1]}, record.numbers[2],
                               outcome);
}

void ProcessCalls::rename(std::int64_t time, std::uint64_t own_tid, std::string_view name)
{
    // A thread that has no record yet finds its name for itself.
    const auto found = labels_.find(static_cast<std::int32_t>(own_tid));
    if (found == labels_.end()) {
        return;
    }
    ThreadLabel& label = *found->second;
    const std::string earlier = std::exchange(label.name, text::clean(name.substr(0, NAME_SIZE)));
    if (label.is_sent && label.name != earlier) {
        journal_.add({NoteKind::ThreadName, time, label.pid, label.tid, 0, 0, label.name});
    }
}

void ProcessCalls::end_thread(Thread& thread, std::int64_t time)
{
    thread.has_ended = true;
    labels_.erase(thread.own_tid);
    // Its suspended fibers may go on elsewhere.
    std::vector<Fiber*> finished = std::exchange(thread.spare_fibers, {});
    if (Fiber* const current = std::exchange(thread.fiber, nullptr)) {
        finished.push_back(current);
    }
    for (Fiber* const fiber : finished) {
        fiber->stack.end_silent_tail_calls(INT64_MAX);
        CallLog& log = fiber->stack.log();
        log.send_before(INT64_MAX, INT64_MAX);
        const ThreadLabel& label = *fiber->first_thread->label;
        journal_.add({NoteKind::ThreadEnd, time, label.pid, label.tid, log.writer(), fiber->lane});
        fibers_.erase(log.writer());
    }
}

bool ProcessCalls::add(Thread& thread, std::int64_t time, const LongRecord& record,
                       std::string_view texts, bool may_wait)
{
    const auto& numbers = record.numbers;
    const std::uint64_t kind = record.time_and_kind % (1 << RECORD_KIND_BITS);
    if (kind == RECORD_MARK_ENTRY) {
        // The exit of an earlier call at this address may be another thread's.
        if (may_wait && floating_marks_.contains(numbers[0])) {
            return false;
        }
        enter_mark(thread, time, record, texts);
    } else if (kind == RECORD_MARK_EXIT) {
        return exit_mark(thread, time, record, take_text(texts)) || !may_wait;
    } else if (kind == RECORD_WAIT_ENTRY) {
        enter_wait(thread, time, record, texts);
    } else if (kind == RECORD_WAIT_EXIT && thread.fiber) {
        const std::string result = result_of_wait(record);
        thread.fiber->stack.exit_at(time, numbers[0], [&](const Site&) {
            return Outcome{false, result};
        });
    } else if (kind == RECORD_ENTRY_WITH_VALUES) {
        enter_with_values(thread, time, record, texts);
    } else if (kind == RECORD_RETURN_WITH_VALUES && thread.fiber) {
        return_with_values(thread, time, record, texts);
    } else if (kind >= RECORD_PYTHON_FUNCTION && kind <= RECORD_PYTHON_EXIT) {
        // Another thread may have been the first to call the function.
        return add_python(thread, time, record, texts) || !may_wait;
    } else if (kind == RECORD_JUMP && thread.fiber) {
        thread.fiber->stack.jump(time, {numbers[0], numbers[1]});
    } else if ((kind == RECORD_UNWIND || kind == RECORD_FORCED_UNWIND) && thread.fiber) {
        unwind(thread, time, record, take_text(texts));
    } else if (kind == RECORD_CATCH && thread.fiber) {
        thread.fiber->stack.catch_exception(time, numbers[0], numbers[2],
                                            [&] { return sites_.inlining_at(numbers[1]); });
    } else if (kind == RECORD_SUSPEND) {
        // A stack that is dropped while suspended is never resumed, and its address serves again.
        if (may_wait && suspended_.contains(numbers[0])) {
            return false;
        }
        std::swap(thread.fiber, suspended_[numbers[0]]);
        finish_fiber(thread, time);
    } else if (kind == RECORD_RESUME) {
        const auto suspended = suspended_.extract(numbers[0]);
        if (!suspended && may_wait) {
            return false;
        }
        finish_fiber(thread, time);
        thread.fiber = suspended ? suspended.mapped() : nullptr;
    } else if (kind == RECORD_THREAD_NAME) {
        rename(time, numbers[0], take_text(texts));
    } else if (kind == RECORD_THREAD_END) {
        end_thread(thread, time);
    } else if (kind == RECORD_UNRECORDED) {
        const std::string what = text::clean(take_text(texts));
        const std::string detail = text::clean(take_text(texts));
        journal_.add_unrecorded(time, detail.empty() ? what : what + ": " + detail);
    }
    return true;
}

void ProcessCalls::lose(Thread& thread, std::int64_t time, std::uint64_t count)
{
    CallStack& stack = stack_of(thread, time);
    stack.forget();
    stack.log().skip(time, count);
}

void ProcessCalls::log_open_calls(std::int64_t time)
{
    for (auto& [writer, fiber] : fibers_) {
        fiber.stack.log_open_calls(time);
    }
}

std::optional<std::int64_t> ProcessCalls::send_before(std::int64_t time, std::int64_t now)
{
    std::optional<std::int64_t> earliest;
    for (auto& [writer, fiber] : fibers_) {
        const auto tail_call = fiber.stack.end_silent_tail_calls(now);
        for (const auto left :
             {tail_call, fiber.stack.log().send_before(std::min(time, tail_call.value_or(time)),
                                                       tail_call.value_or(now))}) {
            earliest = left ? std::min(earliest.value_or(*left), *left) : earliest;
        }
    }
    return earliest;
}

} // namespace babelcall::record
