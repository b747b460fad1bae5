#include "formats/ouroboros/trace_reader.hpp"

#include "base/error.hpp"
#include "formats/ouroboros/limits.hpp"
#include "text/escape.hpp"

namespace babelcall::ouroboros {

TraceReader::TraceReader(io::Input& input, std::string name, const ReadOptions& options)
    : name_{std::move(name)}, options_{options}, text_{input, io::find_utf16_decoder, name_},
      parser_{text_, name_, TimeReader{options.zone, options.boot_time}}, timeline_{options.window}
{}

io::ReadStatus TraceReader::advance()
{
    for (;;) {
        if (timeline_.oldest() < due_ || timeline_.has_due()) {
            pop_record();
            return io::ReadStatus::Data;
        }
        if (next_in_batch_ < batch_.records.size()) {
            push_record();
        } else if (batch_.status != io::ReadStatus::End) {
            read_batch();
            if (batch_.status == io::ReadStatus::Quiet && !release_overdue()) {
                return io::ReadStatus::Quiet;
            }
        } else if (!timeline_.is_empty() && !batch_.is_foreign) {
            due_ = timeline_.pushed();
        } else if (batch_.failure) {
            std::rethrow_exception(batch_.failure);
        } else if (options_.strict && text_.was_cut_short()) {
            throw base::Error{"`{}` was cut short", name_};
        } else {
            return io::ReadStatus::End;
        }
    }
}

void TraceReader::pop_record()
{
    current_ = &timeline_.pop();
    if (std::unique_ptr<Thread> thread = leftovers_ ? timeline_.take_retired_thread() : nullptr) {
        const std::size_t bytes = thread->token.size();
        leftovers_->keep(std::move(thread), bytes);
    }
}

void TraceReader::push_record()
{
    const ParsedRecord& parsed = batch_.records[next_in_batch_++];
    impossible_duration_count_ += parsed.has_impossible_duration ? 1 : 0;
    if (const auto* const malformed = std::get_if<Malformed>(&parsed.record)) {
        if (malformed_count_++ == 0) {
            first_malformed_ = fmt::format("line {}: {}: `{}`", malformed->input_line,
                                           malformed->reason, text::excerpt(malformed->text));
        }
        if (options_.strict) {
            return fail(std::make_exception_ptr(base::Error{"`{}`, {}", name_, first_malformed_}));
        }
    }
    try {
        timeline_.push(parsed);
    } catch (const std::length_error&) {
        return fail(std::make_exception_ptr(
            base::Error{"`{}`, line {}: the calls in flight are over the limit of {}, or of {} "
                        "MiB of names",
                        name_, std::get<CallEntry>(parsed.record).input_line, limits::open_calls,
                        limits::open_call_bytes >> 20}));
    }
}

void TraceReader::read_batch()
{
    while (!held_.empty() && held_.front().end <= timeline_.oldest()) {
        if (const auto& block = held_.front().block; leftovers_) {
            leftovers_->keep(block, block->capacity());
        }
        held_.pop_front();
    }
    parser_.read(batch_);
    next_in_batch_ = 0;
    if (batch_.status == io::ReadStatus::End) {
        // Hundreds of short files may wait side by side, each read to its end.
        batch_.records.shrink_to_fit();
    }
    if (!batch_.records.empty()) {
        held_.push_back({batch_.block, timeline_.pushed() + batch_.records.size(), Clock::now()});
    }
}

bool TraceReader::release_overdue()
{
    const auto deadline =
        text_.is_stopped() ? Clock::time_point::max() : Clock::now() - options_.patience;
    for (auto text = held_.begin(); text != held_.end() && text->read_at <= deadline; ++text) {
        due_ = text->end;
    }
    return timeline_.oldest() < due_;
}

void TraceReader::fail(std::exception_ptr failure)
{
    batch_.records.clear();
    batch_.status = io::ReadStatus::End;
    batch_.failure = std::move(failure);
    batch_.is_foreign = false;
}

bool TraceReader::skip_to(std::int64_t time)
{
    if (timeline_.is_empty()) {
        timeline_.advance_to(time);
    }
    return timeline_.is_empty();
}

std::vector<std::string> TraceReader::warnings() const
{
    std::vector<std::string> found;
    if (malformed_count_ > 0 && !options_.strict && !batch_.is_foreign) {
        found.push_back(fmt::format("`{}` has {} malformed line{}, kept as `ouroboros:malformed` "
                                    "events. The first is {}",
                                    name_, malformed_count_, malformed_count_ == 1 ? "" : "s",
                                    first_malformed_));
    }
    if (const std::uint64_t count = impossible_duration_count_) {
        found.push_back(fmt::format("`{}` has {} exit{} whose `d` is negative or too great, kept "
                                    "without a duration",
                                    name_, count, count == 1 ? "" : "s"));
    }
    if (const std::uint64_t steps = timeline_.clock_steps_back()) {
        found.push_back(fmt::format("The clock of `{}` steps back {} time{}, so later calls were "
                                    "moved forward. For daylight saving, set `timezone`",
                                    name_, steps, steps == 1 ? "" : "s"));
    }
    return found;
}

} // namespace babelcall::ouroboros
