#include "trace_event/trace_event_sink.hpp"

#include <fmt/format.h>

#include "analysis/display_names.hpp"
#include "base/arithmetic.hpp"
#include "base/grown_to.hpp"
#include "base/time.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin {
namespace {

/// Processes without a usable pid are numbered from here, above any real one.
constexpr std::int64_t first_made_up_pid = 1'000'000'000;
/// Perfetto misnests deeper slices, without a word.
constexpr std::uint32_t most_levels = 512;

void append_number(std::string& out, std::uint64_t number)
{
    const fmt::format_int digits{number};
    out.append(digits.data(), digits.size());
}

void append_microseconds(std::string& out, std::uint64_t ns)
{
    append_number(out, ns / 1000);
    if (const std::uint64_t fraction = ns % 1000; fraction != 0) {
        append_number(out, 1000 + fraction);
        out[out.size() - 4] = '.';
    }
}

/// Perfetto refuses a whole file in which a string ends with the short escape of a backslash.
void write_for_perfetto(io::Output& output, std::string_view json)
{
    std::size_t written = 0;
    for (std::size_t at = 0; (at = json.find('\\', at)) != std::string_view::npos; at += 2) {
        if (json[at + 1] == '\\' && json[at + 2] == '"') {
            output.buffer().append(json.substr(written, at - written)).append("\\u005c");
            written = at + 2;
        }
    }
    output.write(json.substr(written));
}

} // namespace

// What every slice has is appended as ready JSON, which is faster than escaping each key anew.

TraceEventSink::TraceEventSink(const bt2::Setup& setup) : SpanSink{setup, *this}
{
    json_.open('{');
    json_.key("traceEvents");
    json_.open('[');
}

std::uint64_t TraceEventSink::ts_of(std::int64_t time)
{
    if (!start_) {
        start_ = time > 0 ? time - time % base::ns_per_second : time;
    }
    // Perfetto drops events at negative times.
    return base::elapsed(*start_, std::max(time, *start_));
}

void TraceEventSink::open_event(std::string_view phase_member, std::uint64_t ts)
{
    latest_ts_ = std::max(latest_ts_, ts);
    json_.open('{');
    append_microseconds(json_.start_item().append(phase_member).append(R"(,"ts":)"), ts);
}

void TraceEventSink::close_event()
{
    constexpr std::size_t batch_size = std::size_t{64} * 1024;
    json_.close('}');
    if (lacks_labels_ ? held_.is_full() : held_.text().size() >= batch_size) {
        release_text();
    }
}

template <typename WriteMembers>
void TraceEventSink::write_args(WriteMembers&& write_members)
{
    json_.key("args");
    json_.object(write_members);
}

void TraceEventSink::release_text()
{
    analysis::DeferredText::fill_gaps(
        held_.text(), spans().catalog(),
        [&](std::string_view part) { write_for_perfetto(output(), part); },
        [&](const analysis::Function& function) {
            std::string& members = members_by_function_[function.index].label;
            if (members.empty()) {
                members = fmt::format(R"("cat":"{}","name":)", analysis::name_of(function.kind));
                text::append_json_string(members, labels_.label_of(function));
            }
            write_for_perfetto(output(), members);
        });
    held_.text().clear();
    lacks_labels_ = false;
}

void TraceEventSink::write_so_far()
{
    if (start_) {
        release_text();
    }
}

void TraceEventSink::write_name(std::string_view kind, std::int64_t pid, std::uint32_t tid,
                                std::string_view name)
{
    json_.open('{');
    json_.member("ph", "M");
    json_.member("pid", pid);
    json_.member("tid", tid);
    json_.member("name", kind);
    write_args([&] { json_.member("name", name); });
    close_event();
}

// A profile and a call trace of one process share its row, unless their hosts differ.
TraceEventSink::ProcessRow& TraceEventSink::row_of(const analysis::Process& process)
{
    ProcessRow& row = base::grown_to(rows_by_process_, process.index);
    if (row.pid != 0) {
        return row;
    }
    const std::string_view host = process.origin->hostname;
    row.pid = process.pid.value_or(0);
    const auto [known, is_new] = hosts_by_pid_.try_emplace(row.pid, host);
    if (known->second.empty()) {
        known->second = host;
    }
    if (row.pid <= 0 || row.pid >= first_made_up_pid || (!host.empty() && host != known->second)) {
        row.pid = first_made_up_pid + process.index;
    } else if (!is_new) {
        return row;
    }
    write_name("process_name", row.pid, 0, analysis::label_of(process));
    return row;
}

TraceEventSink::TrackRow& TraceEventSink::row_of(const analysis::Track& track)
{
    TrackRow& row = base::grown_to(rows_by_track_, track.index);
    if (row.members.empty()) {
        const std::int64_t pid = row_of(*track.thread->process).pid;
        const std::uint32_t tid = row_numbers_.claim(track);
        row.members = fmt::format(R"("pid":{},"tid":{})", pid, tid);
        write_name("thread_name", pid, tid, analysis::label_of(track));
    }
    return row;
}

void TraceEventSink::open_slice(std::string_view phase_member, TrackRow& row, std::int64_t time,
                                const analysis::Function& function)
{
    // Among equal times, speedscope ignores the order of the file.
    const std::uint64_t ts = std::max(ts_of(time), row.next_ts);
    row.next_ts = ts + 1;
    open_event(phase_member, ts);
    json_.start_item() += row.members;
    const std::string& label = base::grown_to(members_by_function_, function.index).label;
    if (label.empty()) {
        analysis::DeferredText::append_gap(json_.start_item(), function);
        lacks_labels_ = true;
    } else {
        json_.start_item() += label;
    }
}

void TraceEventSink::open_instant(const TrackRow* row, std::uint64_t ts, std::string_view category,
                                  std::string_view name)
{
    if (row) {
        // It stays within the slice that is open, even if that was delayed.
        open_event(R"("ph":"i")", std::max(ts + 1, row->next_ts) - 1);
        json_.start_item() += row->members;
        // On its own row, an instant is a slice like any other.
        json_.member("s", row->depth < most_levels ? "t" : "p");
    } else {
        open_event(R"("ph":"i")", ts);
        json_.start_item() += R"("pid":0,"tid":0,"s":"g")";
    }
    json_.member("cat", category);
    json_.member("name", name);
}

void TraceEventSink::write_location(const analysis::Span& span)
{
    if (!span.function->file.empty()) {
        std::string& member = members_by_function_[span.function->index].file;
        if (member.empty()) {
            member = R"("file":)";
            text::append_json_string(member, span.function->file);
        }
        json_.start_item() += member;
    }
    if (span.source_line > 0) {
        append_number(json_.start_item() += R"("line":)",
                      static_cast<std::uint64_t>(span.source_line));
    }
}

void TraceEventSink::write_exit(bool has_raised, std::string_view value)
{
    json_.start_item() +=
        has_raised ? R"("outcome":"raised","exception":)" : R"("outcome":"returned","result":)";
    text::append_json_string(held_.text(), value);
}

void TraceEventSink::on_begin(const analysis::Span& span)
{
    TrackRow& row = row_of(*span.track);
    if (row.depth++ >= most_levels) {
        if (row.cut_slices++ == 0) {
            open_instant(&row, ts_of(span.begin), "cut", "deeper slices are cut");
            close_event();
        }
        ++cut_slices_;
        return;
    }
    open_slice(R"("ph":"B")", row, span.begin, *span.function);
    if (span.is_call()) {
        write_args([&] {
            text::append_json_string(json_.start_item() += R"("call_id":)", span.call_id);
            text::append_json_string(json_.start_item() += R"("args":)", span.args);
            if (!span.kwargs.empty()) {
                json_.member("kwargs", span.kwargs);
            }
            if (span.is_resumed) {
                json_.member("resumed", true);
            }
            write_location(span);
        });
    }
    close_event();
}

void TraceEventSink::on_end(const analysis::Span& span, const analysis::SpanEnd& end)
{
    TrackRow& row = row_of(*span.track);
    if (--row.depth >= most_levels) {
        return;
    }
    open_slice(R"("ph":"E")", row, end.time, *span.function);
    write_args([&] {
        if (!span.is_call()) {
            // Perfetto merges the arguments of both events. speedscope would make those of the
            // begin a part of the name, and no longer add up the function.
            write_location(span);
        } else if (end.is_exit()) {
            write_exit(end.outcome == analysis::SpanOutcome::Raised, end.value);
        } else {
            json_.member("outcome",
                         end.outcome == analysis::SpanOutcome::Cut ? "cut" : "unfinished");
        }
        if (end.is_exit() && end.is_duration_recorded) {
            append_number(json_.start_item() += R"("duration_ns":)", end.duration_ns);
        }
        if (row.cut_slices > 0) {
            json_.member("slices_cut_below", std::exchange(row.cut_slices, 0));
        }
    });
    close_event();
}

void TraceEventSink::on_orphan_exit(const model::Stamp& stamp, const analysis::Track* track,
                                    const model::CallExit& exit)
{
    open_instant(track ? &row_of(*track) : nullptr, ts_of(stamp.time), "orphan", exit.function);
    write_args([&] {
        write_exit(exit.outcome == model::Outcome::Raised, exit.value);
        if (exit.has_duration) {
            json_.member("duration_ns", exit.duration_ns);
        }
    });
    close_event();
}

void TraceEventSink::on_instant_event(const analysis::Track& track, std::int64_t time,
                                      const model::InstantEvent& mark)
{
    open_instant(&row_of(track), ts_of(time), "mark", mark.name);
    write_args([&] { json_.member("text", mark.text); });
    close_event();
}

void TraceEventSink::write_counter(const ProcessRow& row, std::int64_t time)
{
    open_event(R"("ph":"C")", ts_of(time));
    json_.member("pid", row.pid);
    json_.start_item() += R"("tid":0,"name":"memory")";
    write_args([&] { json_.member("bytes", row.memory_bytes); });
    close_event();
}

void TraceEventSink::on_sample(const analysis::PlacedSample& sample)
{
    if (sample.record.memory_bytes == 0) {
        return;
    }
    ProcessRow& row = row_of(*sample.track.thread->process);
    if (!std::exchange(row.has_counter, true)) {
        write_counter(row, sample.begin);
    }
    row.memory_bytes = base::saturating_add(row.memory_bytes, sample.record.memory_bytes);
    write_counter(row, sample.end);
}

void TraceEventSink::on_loss(const model::Stamp&, const model::Loss& loss)
{
    open_instant(nullptr, ts_of(loss.until), "loss", "discarded");
    write_args([&] { json_.member(loss.whole_packets ? "packets" : "events", loss.count); });
    close_event();
}

void TraceEventSink::write_view()
{
    components::warn_of_missing_spans(log(), spans());
    if (cut_slices_ > 0) {
        log().warning("Cut {} slice(s) below depth {}, which Perfetto would misnest. "
                      "sink.calls.speedscope and sink.calls.tracecompass keep them",
                      cut_slices_, most_levels);
    }
    if (!is_complete()) {
        open_instant(nullptr, latest_ts_, "incomplete", "input stopped early");
        close_event();
    }
    json_.close(']');
    json_.member("displayTimeUnit", "ns");
    json_.key("otherData");
    json_.object([&] {
        json_.member("start_ns", std::to_string(start_.value_or(0)));
        json_.member("complete", is_complete());
    });
    json_.close('}');
    release_text();
}

} // namespace babelcall::plugin
