#include "formats/batch/thread_calls.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/time.hpp"

namespace babelcall::batch {
namespace {

/// Between a function's entry and its mark lie only the calls that give the mark's arguments.
constexpr std::size_t most_records_before_mark = 256;
/// As many as a view holds. More are open only if jumps have skipped their exits.
constexpr std::size_t most_open_calls = 1'000'000;
constexpr std::size_t call_number_digits = 12;

/// A UUID whose last digits are left for the number of the call's entry.
std::string first_call_id(std::uint64_t writer)
{
    return fmt::format("{:08x}-{:04x}-4{:03x}-8{:03x}-{:012x}", writer >> 32, writer >> 16 & 0xffff,
                       writer >> 4 & 0xfff, writer & 0xf, 0);
}

std::string_view numbered(std::string& call_id, std::uint64_t number)
{
    std::for_each_n(call_id.rbegin(), call_number_digits, [&](char& digit) {
        digit = "0123456789abcdef"[number % 16];
        number /= 16;
    });
    return call_id;
}

model::Outcome outcome_of(const Result& result)
{
    return result.has_raised ? model::Outcome::Raised : model::Outcome::Returned;
}

} // namespace

std::string thread_token(std::uint64_t pid, std::uint64_t tid)
{
    return fmt::format("{}.{}", pid, tid);
}

ThreadCalls::ThreadCalls(model::RecordHandler& handler, const FunctionNames& names,
                         std::uint64_t pid, std::uint64_t tid, std::uint64_t writer)
    : handler_{handler}, names_{names}, pid_{pid}, thread_{thread_token(pid, tid)},
      call_id_{first_call_id(writer)}
{}

std::string_view ThreadCalls::call_id(std::uint64_t number)
{
    return numbered(call_id_, number);
}

void ThreadCalls::play(const model::Stamp& stamp, const NamedContents& batch, std::size_t index)
{
    const Record& record = batch.contents.records()[index];
    const Function& function = batch.functions[record.site];
    if (!function.site) {
        return play_mark(stamp, batch, index);
    }
    if (function.is_hidden) {
        return;
    }
    const std::uint32_t lane = batch.contents.lane();
    if (record.kind == ItemKind::Entry) {
        return handler_.on_call_entry(
            stamp,
            {.thread = thread_, .function = function.name, .lane = lane, .site = function.site});
    }
    model::CallExit exit{.thread = thread_,
                         .function = function.name,
                         .lane = lane,
                         .has_duration = false,
                         .site = function.site};
    if (record.kind == ItemKind::OtherExit) {
        const Result result = batch.contents.result(record);
        exit.value = result.value;
        exit.outcome = outcome_of(result);
    }
    handler_.on_call_exit(stamp, exit);
}

void ThreadCalls::play_mark(const model::Stamp& stamp, const NamedContents& batch,
                            std::size_t index)
{
    const Record& record = batch.contents.records()[index];
    const std::string_view name = batch.contents.sites()[record.site].name;
    const std::uint64_t number = batch.first_record + index;
    if (record.kind == ItemKind::Entry) {
        const Arguments arguments = batch.contents.arguments(record, arguments_);
        return handler_.on_call_entry(stamp, {.call_id = call_id(number),
                                              .thread = thread_,
                                              .function = name,
                                              .args = arguments.args,
                                              .kwargs = arguments.kwargs,
                                              .lane = batch.contents.lane()});
    }
    const Result result = batch.contents.result(record);
    model::CallExit exit{call_id(number - result.entry),
                         thread_,
                         name,
                         result.value,
                         outcome_of(result),
                         result.duration_ns,
                         batch.contents.lane()};
    if (record.kind == ItemKind::Exit) {
        return handler_.on_call_exit(stamp, exit);
    }
    // The call stays its first thread's.
    std::string id = first_call_id(result.writer);
    const std::string thread = thread_token(pid_, result.tid);
    exit.call_id = numbered(id, result.entry);
    exit.thread = thread;
    exit.lane = result.lane;
    handler_.on_call_exit(stamp, exit);
}

std::optional<bool> ThreadCalls::is_mark_ahead(const NamedContents& batch, std::size_t index) const
{
    const std::vector<Record>& records = batch.contents.records();
    if (!batch.contents.has_marks() && index + 1 < records.size()) {
        return false;
    }
    std::size_t depth = 0;
    for (std::size_t i = index + 1; i < records.size(); ++i) {
        const Site& site = batch.contents.sites()[records[i].site];
        const bool is_entry = records[i].kind == ItemKind::Entry;
        if (batch.functions[records[i].site].is_hidden) {
            continue;
        }
        if (depth == 0 && is_entry && site.kind != SiteKind::Function) {
            return names_.is_name_of(site.name, batch.functions[records[index].site].name);
        }
        if ((depth == 0 && !is_entry) || i - index > most_records_before_mark) {
            return false;
        }
        depth = is_entry ? depth + 1 : depth - 1;
    }
    return {};
}

void ThreadCalls::enter_function(const model::Stamp& stamp, const NamedContents& batch,
                                 std::size_t index)
{
    const Function& function = batch.functions[batch.contents.records()[index].site];
    bool is_left_out = function.is_hidden;
    if (!is_left_out) {
        const std::optional<bool> has_mark = is_mark_ahead(batch, index);
        is_left_out = has_mark ? *has_mark : function.is_marked->value_or(false);
        if (is_left_out) {
            *function.is_marked = true;
        } else if (!has_mark) {
            undecided_ = {batch.first_record + index, function};
        }
    }
    if (frames_.size() == most_open_calls) {
        frames_.clear();
    }
    frames_.push_back({function.site, is_left_out});
    if (!is_left_out) {
        handler_.on_call_entry(
            stamp, {.thread = thread_, .function = function.name, .site = function.site});
    }
}

void ThreadCalls::exit_function(const model::Stamp& stamp, const Function& function)
{
    bool is_left_out = false;
    const auto frame =
        std::ranges::find(frames_.rbegin(), frames_.rend(), function.site, &Frame::site);
    if (frame != frames_.rend()) {
        is_left_out = frame->is_left_out;
        frames_.erase(std::prev(frame.base()), frames_.end());
    } else {
        is_left_out = function.is_hidden || function.is_marked->value_or(false);
    }
    if (!is_left_out) {
        handler_.on_call_exit(stamp, {.thread = thread_,
                                      .function = function.name,
                                      .has_duration = false,
                                      .site = function.site});
    }
}

void ThreadCalls::enter_mark(const model::Stamp& stamp, const NamedContents& batch,
                             std::size_t index)
{
    const Record& record = batch.contents.records()[index];
    const std::string_view name = batch.contents.sites()[record.site].name;
    const std::uint64_t number = batch.first_record + index;
    const bool is_left_out = undecided_ && undecided_->first + 1 == number &&
                             names_.is_name_of(name, undecided_->second.name);
    if (marks_.size() == most_open_calls) {
        marks_.clear();
    }
    marks_.push_back({number, stamp.time, is_left_out});
    if (!is_left_out) {
        const Arguments arguments = batch.contents.arguments(record, arguments_);
        handler_.on_call_entry(stamp, {.call_id = call_id(number),
                                       .thread = thread_,
                                       .function = name,
                                       .args = arguments.args,
                                       .kwargs = arguments.kwargs});
    }
}

void ThreadCalls::exit_mark(const model::Stamp& stamp, std::uint64_t entry,
                            std::string_view function, const Result& result)
{
    model::CallExit exit{.call_id = call_id(entry),
                         .thread = thread_,
                         .function = function,
                         .value = result.value,
                         .outcome = outcome_of(result),
                         .has_duration = false};
    const auto mark = std::ranges::lower_bound(marks_, entry, {}, &OpenMark::number);
    if (mark != marks_.end() && mark->number == entry) {
        const OpenMark open = *mark;
        marks_.erase(mark);
        if (open.is_left_out) {
            return;
        }
        exit.duration_ns = base::elapsed(std::min(open.time, stamp.time), stamp.time);
        exit.has_duration = true;
    }
    handler_.on_call_exit(stamp, exit);
}

} // namespace babelcall::batch
