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

} // namespace

ThreadCalls::ThreadCalls(model::RecordHandler& handler, const FunctionNames& names,
                         std::string thread, std::uint64_t writer)
    : handler_{handler}, names_{names}, thread_{std::move(thread)},
      call_id_{fmt::format("{:08x}-{:04x}-4{:03x}-8{:03x}-{:012x}", writer >> 32,
                           writer >> 16 & 0xffff, writer >> 4 & 0xfff, writer & 0xf, 0)}
{}

std::string_view ThreadCalls::call_id(std::uint64_t number)
{
    std::for_each_n(call_id_.rbegin(), call_number_digits, [&](char& digit) {
        digit = "0123456789abcdef"[number % 16];
        number /= 16;
    });
    return call_id_;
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
        const bool is_entry = records[i].kind == RecordKind::Entry;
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
                         .outcome =
                             result.has_raised ? model::Outcome::Raised : model::Outcome::Returned,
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
