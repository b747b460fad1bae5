#include "trace_event/trace_event_sink.hpp"

#include <fmt/format.h>

#include "analysis/labels.hpp"
#include "base/arithmetic.hpp"
#include "base/grown_to.hpp"
#include "base/time.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin {
namespace {

constexpr std::string_view opening = "{\"traceEvents\":[";
/// Processes without a usable pid are numbered from here, above any real one.
constexpr std::int64_t first_made_up_pid = 1'000'000'000;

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

void append_exit(std::string& out, bool has_raised, std::string_view value)
{
    out += has_raised ? R"(,"args":{"outcome":"raised","exception":)"
                      : R"(,"args":{"outcome":"returned","result":)";
    text::append_json_string(out, value);
}

void append_duration(std::string& out, std::uint64_t ns)
{
    out += ",\"duration_ns\":";
    append_number(out, ns);
}

} // namespace

std::string& TraceEventSink::start_event(char phase)
{
    std::string& out = output().buffer();
    out += std::exchange(has_events_, true) ? "," : opening;
    out += "\n{\"ph\":\"";
    out += phase;
    out += '"';
    return out;
}

std::string& TraceEventSink::start_event(char phase, std::int64_t time)
{
    if (!start_) {
        start_ = time > 0 ? time - time % base::ns_per_second : time;
    }
    std::string& out = start_event(phase);
    out += ",\"ts\":";
    // Perfetto drops events at negative times.
    append_microseconds(out, base::elapsed(*start_, std::max(time, *start_)));
    return out;
}

void TraceEventSink::write_name(std::string_view kind, std::string_view members,
                                std::string_view name)
{
    std::string& out = start_event('M');
    fmt::format_to(std::back_inserter(out), R"({},"name":"{}_name","args":{{"name":)", members,
                   kind);
    text::append_json_string(out, name);
    output().write("}}");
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
    write_name("process", fmt::format(R"(,"pid":{},"tid":0)", row.pid),
               analysis::label_of(process));
    return row;
}

const std::string& TraceEventSink::members_of(const analysis::Track& track)
{
    std::string& members = base::grown_to(members_by_track_, track.index);
    if (members.empty()) {
        members = fmt::format(R"(,"pid":{},"tid":{})", row_of(*track.thread->process).pid,
                              track.index + 1);
        write_name("thread", members, analysis::label_of(track));
    }
    return members;
}

const std::string& TraceEventSink::members_of(const analysis::Function& function)
{
    std::string& members = base::grown_to(members_by_function_, function.index);
    if (members.empty()) {
        members = fmt::format(R"(,"cat":"{}","name":)", analysis::name_of(function.kind));
        text::append_json_string(members, labels_.label_of(function));
    }
    return members;
}

std::string& TraceEventSink::start_slice(char phase, std::int64_t time, const analysis::Span& span)
{
    const std::string& track = members_of(*span.track);
    return start_event(phase, time).append(track).append(members_of(*span.function));
}

void TraceEventSink::on_begin(const analysis::Span& span)
{
    std::string& out = start_slice('B', span.begin, span);
    if (span.is_call()) {
        out += R"(,"args":{"call_id":)";
        text::append_json_string(out, span.call_id);
        out += ",\"args\":";
        text::append_json_string(out, span.args);
        if (!span.kwargs.empty()) {
            out += ",\"kwargs\":";
            text::append_json_string(out, span.kwargs);
        }
        out += span.is_resumed ? ",\"resumed\":true}" : "}";
    }
    output().write("}");
}

void TraceEventSink::on_end(const analysis::Span& span, const analysis::SpanEnd& end)
{
    std::string& out = start_slice('E', end.time, span);
    if (end.is_exit()) {
        append_exit(out, end.outcome == analysis::SpanOutcome::Raised, end.value);
        if (end.is_duration_recorded) {
            append_duration(out, end.duration_ns);
        }
        out += '}';
    } else if (end.outcome == analysis::SpanOutcome::Cut) {
        out += R"(,"args":{"outcome":"cut"})";
    } else if (end.outcome == analysis::SpanOutcome::Unfinished) {
        out += R"(,"args":{"outcome":"unfinished"})";
    }
    output().write("}");
}

void TraceEventSink::on_orphan_exit(const model::Stamp& stamp, const analysis::Track* track,
                                    const model::CallExit& exit)
{
    const std::string members =
        track ? members_of(*track) + R"(,"s":"t")" : R"(,"pid":0,"tid":0,"s":"g")";
    std::string& out = start_event('i', stamp.time).append(members);
    out += R"(,"cat":"orphan","name":)";
    text::append_json_string(out, exit.function);
    append_exit(out, exit.outcome == model::Outcome::Raised, exit.value);
    if (exit.has_duration) {
        append_duration(out, exit.duration_ns);
    }
    output().write("}}");
}

void TraceEventSink::write_counter(const ProcessRow& row, std::int64_t time)
{
    start_event('C', time);
    output().print(R"(,"pid":{},"tid":0,"name":"memory","args":{{"bytes":{}}}}})", row.pid,
                   row.memory_bytes);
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
    start_event('i', loss.until);
    output().print(
        R"(,"pid":0,"tid":0,"s":"g","cat":"loss","name":"discarded","args":{{"{}":{}}}}})",
        loss.whole_packets ? "packets" : "events",
        loss.count ? std::to_string(*loss.count) : "null");
}

void TraceEventSink::write_view()
{
    components::warn_of_missing_spans(log(), spans());
    output().print("{}\n],\"displayTimeUnit\":\"ns\",\"otherData\":{{\"start_ns\":\"{}\"}}}}\n",
                   has_events_ ? "" : opening, start_.value_or(0));
}

} // namespace babelcall::plugin
