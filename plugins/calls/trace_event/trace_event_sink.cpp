#include "trace_event/trace_event_sink.hpp"

#include <fmt/format.h>

#include "analysis/display_names.hpp"
#include "base/grown_to.hpp"
#include "base/time.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin {
namespace {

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

TraceEventSink::TraceEventSink(const bt2::Setup& setup) : SliceSink{setup}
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
        [&](const analysis::Function& function, char) {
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

void TraceEventSink::name_process(std::int64_t pid, std::string_view name)
{
    write_name("process_name", pid, 0, name);
}

void TraceEventSink::name_row(const Row& row, std::string_view name)
{
    base::grown_to(rows_, row.tid).members = fmt::format(R"("pid":{},"tid":{})", row.pid, row.tid);
    write_name("thread_name", row.pid, row.tid, name);
}

void TraceEventSink::open_slice(std::string_view phase_member, const Row& row, std::int64_t time,
                                const analysis::Function& function)
{
    auto& [members, next_ts] = rows_[row.tid];
    // Among equal times, speedscope ignores the order of the file.
    const std::uint64_t ts = std::max(ts_of(time), next_ts);
    next_ts = ts + 1;
    open_event(phase_member, ts);
    json_.start_item() += members;
    const std::string& label = base::grown_to(members_by_function_, function.index).label;
    if (label.empty()) {
        analysis::DeferredText::append_gap(json_.start_item(), function);
        lacks_labels_ = true;
    } else {
        json_.start_item() += label;
    }
}

void TraceEventSink::add_instant(const Instant& instant)
{
    const std::uint64_t ts = instant.time ? ts_of(*instant.time) : latest_ts_;
    if (const Row* const row = instant.row) {
        // It stays within the slice that is open, even if that was delayed.
        open_event(R"("ph":"i")", std::max(ts + 1, rows_[row->tid].next_ts) - 1);
        json_.start_item() += rows_[row->tid].members;
        // On its own row, an instant is a slice like any other.
        json_.member("s", row->depth < most_levels ? "t" : "p");
    } else {
        open_event(R"("ph":"i")", ts);
        json_.start_item() += R"("pid":0,"tid":0,"s":"g")";
    }
    json_.member("cat", instant.category);
    json_.member("name", instant.name);
    if (!instant.details.empty()) {
        write_args([&] {
            for (const Detail& detail : instant.details) {
                std::visit([&](auto value) { json_.member(detail.key, value); }, detail.value);
            }
        });
    }
    close_event();
}

void TraceEventSink::write_location(const analysis::Span& span)
{
    const analysis::Function& function = *span.function;
    if (!function.file.empty() || !function.symbol.empty()) {
        std::string& details = members_by_function_[function.index].details;
        if (details.empty()) {
            text::append_json_string(details = R"("file":)", function.file);
            if (!function.symbol.empty()) {
                text::append_json_string(details += R"(,"function":)", function.name);
            }
        }
        json_.start_item() += details;
    }
    if (span.source_line > 0) {
        append_number(json_.start_item() += R"("line":)",
                      static_cast<std::uint64_t>(span.source_line));
    }
}

void TraceEventSink::begin_slice(const Row& row, const analysis::Span& span)
{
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

void TraceEventSink::end_slice(const Row& row, const analysis::Span& span,
                               const analysis::SpanEnd& end)
{
    open_slice(R"("ph":"E")", row, end.time, *span.function);
    write_args([&] {
        if (!span.is_call()) {
            // Perfetto merges the arguments of both events. speedscope would make those of the
            // begin a part of the name, and no longer add up the function.
            write_location(span);
        } else if (end.is_exit()) {
            json_.start_item() += end.outcome == analysis::SpanOutcome::Raised
                                      ? R"("outcome":"raised","exception":)"
                                      : R"("outcome":"returned","result":)";
            text::append_json_string(held_.text(), end.value);
        } else {
            json_.member("outcome",
                         end.outcome == analysis::SpanOutcome::Cut ? "cut" : "unfinished");
        }
        if (end.is_exit() && end.is_duration_recorded) {
            append_number(json_.start_item() += R"("duration_ns":)", end.duration_ns);
        }
        if (row.cut_slices > 0) {
            json_.member("slices_cut_below", row.cut_slices);
        }
    });
    close_event();
}

void TraceEventSink::count_memory(std::int64_t pid, std::int64_t time, std::int64_t bytes)
{
    open_event(R"("ph":"C")", ts_of(time));
    json_.member("pid", pid);
    json_.start_item() += R"("tid":0,"name":"memory")";
    write_args([&] { json_.member("bytes", bytes); });
    close_event();
}

void TraceEventSink::write_rest()
{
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
