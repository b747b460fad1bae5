#include "formats/batch/thread_calls.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "text/function_names.hpp"

namespace babelcall::batch {
namespace {

/// Between a function's entry and its mark lie only the calls that give the mark's arguments.
constexpr std::size_t most_records_before_mark = 256;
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

/// In version 1, a function that is both marked and instrumented has each call twice.
model::OwnMark own_mark_of(const NamedContents& batch, std::size_t index)
{
    using model::OwnMark;
    const std::vector<Record>& records = batch.contents.records();
    const model::NativeFunction& function = *batch.functions[records[index].site].function;
    if (!batch.contents.has_marks() && index + 1 < records.size()) {
        return OwnMark::None;
    }
    std::size_t depth = 0;
    for (std::size_t i = index + 1; i < records.size(); ++i) {
        const model::NativeFunction* const other = batch.functions[records[i].site].function;
        const bool is_entry = records[i].kind == ItemKind::Entry;
        if (other && other->is_ours) {
            continue;
        }
        if (depth == 0 && is_entry && !other) {
            const bool is_own =
                text::is_name_of(batch.contents.sites()[records[i].site].name, function.name);
            function.is_marked |= is_own;
            return is_own ? OwnMark::Follows : OwnMark::None;
        }
        if ((depth == 0 && !is_entry) || i - index > most_records_before_mark) {
            return OwnMark::None;
        }
        depth = is_entry ? depth + 1 : depth - 1;
    }
    return function.is_marked ? OwnMark::Follows : OwnMark::Possible;
}

} // namespace

std::string thread_token(std::uint64_t pid, std::uint64_t tid)
{
    return fmt::format("{}.{}", pid, tid);
}

ThreadCalls::ThreadCalls(model::RecordHandler& handler, const model::Origin& origin,
                         const Event& batch)
    : handler_{handler}, origin_{origin}, pid_{batch.pid}, tid_{batch.tid},
      thread_number_{model::thread_number(pid_, tid_)}, thread_{thread_token(pid_, tid_)},
      call_id_{first_call_id(batch.writer)}
{}

void ThreadCalls::play_function(std::int64_t time, const NamedContents& batch, std::size_t index)
{
    const Contents& contents = batch.contents;
    const Record& record = contents.records()[index];
    const auto [function, caller, called_at] = batch.functions[record.site];
    const Site& site = contents.sites()[record.site];
    const model::FunctionKey key{site.address, site.call_site};
    if (record.kind == ItemKind::Entry) {
        const auto mark =
            contents.version() == 1 ? own_mark_of(batch, index) : model::OwnMark::None;
        const auto [args, kwargs] =
            site.has_values ? contents.arguments(record, arguments_) : Arguments{};
        return handler_.on_function_entry(stamp(time), {*function, thread_, contents.lane(), mark,
                                                        key, caller, called_at, args, kwargs});
    }
    model::FunctionExit exit{function, thread_, contents.lane(), model::Outcome::Returned, key};
    if (record.kind == ItemKind::OtherExit) {
        const Result result = contents.result(record);
        exit.value = result.value;
        exit.outcome = outcome_of(result);
    }
    handler_.on_function_exit(stamp(time), exit);
}

void ThreadCalls::enter_mark(std::int64_t time, const NamedContents& batch, std::size_t index)
{
    const Record& record = batch.contents.records()[index];
    const Arguments arguments = batch.contents.arguments(record, arguments_);
    handler_.on_call_entry(stamp(time), {.call_id = numbered(call_id_, batch.first_record + index),
                                         .thread = thread_,
                                         .function = batch.contents.sites()[record.site].name,
                                         .args = arguments.args,
                                         .kwargs = arguments.kwargs,
                                         .lane = batch.contents.lane()});
}

void ThreadCalls::exit_mark(std::int64_t time, const NamedContents& batch, std::size_t index,
                            const Result& result)
{
    const Record& record = batch.contents.records()[index];
    model::CallExit exit{numbered(call_id_, batch.first_record + index - result.entry),
                         thread_,
                         batch.contents.sites()[record.site].name,
                         result.value,
                         outcome_of(result),
                         result.duration_ns,
                         batch.contents.lane(),
                         batch.contents.version() > 1};
    if (record.kind == ItemKind::Exit) {
        return handler_.on_call_exit(stamp(time), exit);
    }
    // The call stays its first thread's.
    std::string id = first_call_id(result.writer);
    const std::string thread = thread_token(pid_, result.tid != 0 ? result.tid : tid_);
    exit.call_id = numbered(id, result.entry);
    exit.thread = thread;
    exit.lane = result.lane;
    handler_.on_call_exit({origin_, time}, exit);
}

} // namespace babelcall::batch
