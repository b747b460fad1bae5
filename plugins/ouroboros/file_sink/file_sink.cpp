#include "file_sink/file_sink.hpp"

#include "formats/ouroboros/writer.hpp"
#include "text/dates.hpp"

namespace babelcall::plugin {

OuroborosSink::OuroborosSink(const bt2::Setup& setup)
    : CallSpans{catalog_, *this}, FileSink{setup, *this, io::Output::Mode::Growing},
      converts_times_{setup.params.string("timezone").has_value()},
      zone_{text::load_time_zone(setup.params.string("timezone"))}
{}

template <typename Record>
void OuroborosSink::write(const Record& record)
{
    ouroboros::append_line(output().buffer(), record);
    output().end_record();
    ++written_;
}

std::string_view OuroborosSink::local_time(std::int64_t time)
{
    const absl::Time instant = absl::FromUnixNanos(time);
    const std::int64_t second = absl::ToUnixSeconds(instant);
    if (formatted_second_ != second) {
        formatted_second_ = second;
        formatted_time_ = zone_.format("%Y-%m-%dT%H:%M:%S.000", instant);
    }
    fmt::format_to(formatted_time_.end() - 3, "{:03}", absl::ToUnixMillis(instant) - second * 1000);
    return formatted_time_;
}

void OuroborosSink::on_call_entry(const model::Stamp& stamp, const model::CallEntry& entry)
{
    if (entry.input_line == 0) {
        return CallSpans::on_call_entry(stamp, entry);
    }
    model::CallEntry timed = entry;
    const bool has_date =
        !entry.recorded_time.empty() && !entry.recorded_time.starts_with("uptime+");
    if (converts_times_ && has_date) {
        timed.recorded_time = local_time(stamp.time);
    }
    write(timed);
}

void OuroborosSink::on_call_exit(const model::Stamp& stamp, const model::CallExit& exit)
{
    if (exit.input_line == 0) {
        return CallSpans::on_call_exit(stamp, exit);
    }
    model::CallExit timed = exit;
    if (converts_times_ && text::parse_date_time(exit.recorded_time)) {
        timed.recorded_time = local_time(stamp.time);
    }
    write(timed);
}

void OuroborosSink::on_begin(const analysis::Span& span)
{
    if (!span.is_resumed) {
        model::CallEntry entry = ids_.entry_of(span);
        entry.recorded_time = local_time(span.begin);
        write(entry);
    }
}

void OuroborosSink::on_end(const analysis::Span& span, const analysis::SpanEnd& end)
{
    if (end.is_exit()) {
        write(ids_.exit_of(span, end));
    }
}

void OuroborosSink::on_loss(const model::Stamp& stamp, const model::Loss& loss)
{
    CallSpans::on_loss(stamp, loss);
    ++losses_;
    (loss.whole_packets ? lost_packets_ : lost_events_) += loss.count.value_or(0);
    // Ouroboros's reader skips a kind that it does not know; people and scripts can find it.
    output().print("{{\"p\":\"discarded\",\"t\":\"{}\",\"{}\":{}}}\n", local_time(stamp.time),
                   loss.whole_packets ? "packets" : "events",
                   loss.count ? std::to_string(*loss.count) : "null");
}

void OuroborosSink::write_end()
{
    if (losses_ > 0) {
        log().warning(
            "The tracer discarded {} events and {} whole packets, so some calls are "
            "missing or seem never to return. Lines with \"p\":\"discarded\" mark the gaps",
            lost_events_, lost_packets_);
    }
    if (malformed_ > 0) {
        log().warning("Malformed lines were left out: {}", malformed_);
    }
    if (written_ == 0) {
        log().warning("The input has no calls to write");
    }
}

} // namespace babelcall::plugin
