#include "call_stack_writer.hpp"

#include <functional>

#include "analysis/display_names.hpp"
#include "base/grown_to.hpp"
#include "base/time.hpp"
#include "formats/ctf/directories.hpp"
#include "io/output.hpp"
#include "ust_events.hpp"

namespace babelcall::plugin {
namespace {

constexpr std::string_view xml_analysis =
#include "babelcall.xml.inc"
    ;

std::int32_t pid_of(const analysis::Process& process)
{
    // Linux gives no pid this high.
    constexpr std::int32_t first_invented = 5'000'000;
    const std::int64_t pid = process.pid.value_or(0);
    return static_cast<std::int32_t>(pid > 0 && pid <= INT32_MAX ? pid
                                                                 : first_invented + process.index);
}

} // namespace

CallStackWriter::CallStackWriter(ctf::Destination& destination)
    : destination_{destination}, trace_{destination.add_trace("")},
      stream_class_{ust::declare(trace_)}, streams_{trace_, stream_class_}
{}

CallStackWriter::Row& CallStackWriter::row_of(const analysis::Track& track)
{
    Row& row = base::grown_to(rows_, track.index);
    if (row.context.empty()) {
        // Trace Compass cuts a thread's id to 32 bits, so tracks are numbered afresh. A new name
        // would split the stack, so the first one stays.
        row.pid = pid_of(*track.thread->process);
        row.context = ust::context(row.pid, static_cast<std::int32_t>(row_numbers_.claim(track)),
                                   row_names_.claim(ust::label(analysis::label_of(track))));
    }
    return row;
}

template <typename PutDetails>
void CallStackWriter::enqueue(const analysis::Track& track, std::int64_t time,
                              std::uint32_t function, ust::EventId id, PutDetails&& put_details)
{
    // Trace Compass cannot place a time before the epoch.
    Step step{static_cast<std::uint64_t>(std::max<std::int64_t>(time, 0)), track.index, function,
              id};
    TrackClock& clock = row_of(track).queued;
    step.time = clock.earliest(step);
    clock.advance(step, step.time);
    queue_.push(step, put_details);
    if (queue_.is_full()) {
        queue_.pop_earlier_half(std::bind_front(&CallStackWriter::write, this));
        if (destination_.needs_flush()) {
            streams_.flush();
        }
    }
}

void CallStackWriter::begin(const analysis::Span& span)
{
    const std::size_t known = symbols_.count();
    symbols_.note_use(span, row_of(*span.track).pid);
    // A demangled function's first entry has its whole name.
    const bool is_brief = ust::is_brief(span.args) && ust::is_brief(span.kwargs) &&
                          (symbols_.count() == known || span.function->symbol.empty());
    const ust::EventId id = is_brief ? ust::BriefEntry : ust::FunctionEntry;
    enqueue(*span.track, span.begin, span.function->index, id,
            [&](ctf::Buffer& out) { ust::put_entry_details(out, span, id); });
}

void CallStackWriter::end(const analysis::Span& span, const analysis::SpanEnd& end)
{
    symbols_.add_cost(*span.function, base::elapsed(span.begin, end.time));
    const ust::EventId id = ust::is_brief(end.value) ? ust::BriefExit : ust::FunctionExit;
    enqueue(*span.track, end.time, span.function->index, id,
            [&](ctf::Buffer& out) { ust::put_exit_details(out, end, id); });
}

void CallStackWriter::mark(const analysis::Track& track, std::int64_t time,
                           const model::InstantEvent& mark)
{
    enqueue(track, time, 0, ust::Mark,
            [&](ctf::Buffer& out) { ust::put_mark_details(out, mark.name, mark.text); });
}

void CallStackWriter::mark_input_stopped_early()
{
    flush();
    trace_.mark_input_stopped_early();
    const auto latest = std::ranges::max_element(rows_, {}, [](const Row& row) {
        return std::pair{row.stream != nullptr, row.written.time};
    });
    if (latest != rows_.end() && latest->stream) {
        ctf::Buffer details;
        ust::put_mark_details(details, "input stopped early", "");
        const auto track = static_cast<std::uint32_t>(latest - rows_.begin());
        write({last_time_, track, 0, ust::Mark}, details.bytes());
    }
}

void CallStackWriter::write(const Step& step, std::string_view details)
{
    Row& row = rows_[step.track];
    std::uint64_t time = row.written.earliest(step);
    // Readers may merge equal times from two streams in either order.
    const bool is_tie = row.stream && time == row.written.time;
    if (!is_tie || row.stream->time > time) {
        time += is_tie ? 1 : 0;
        row.stream = &streams_.stream_for(time);
        time = std::max(time, row.stream->time);
    }
    row.stream->time = time;
    row.written.advance(step, time);
    first_time_ = std::min(first_time_, time);
    last_time_ = std::max(last_time_, time);

    std::string_view start;
    if (step.id != ust::Mark) {
        const Symbols::Symbol& symbol = symbols_[step.function];
        start = step.is_entry() ? symbol.entry_start : symbol.exit_start;
    }
    constexpr std::size_t usual_header_size = 4;
    size_ += usual_header_size + row.context.size() + start.size() + details.size();
    row.stream->writer.write_event(step.id, time, [&](ctf::Buffer& out) {
        out.put_bytes(row.context);
        out.put_bytes(start);
        out.put_bytes(details);
    });
}

void CallStackWriter::flush()
{
    queue_.pop_all(std::bind_front(&CallStackWriter::write, this));
    streams_.flush();
}

void CallStackWriter::finish(Naming naming, const analysis::Catalog& catalog)
{
    flush();
    symbols_.choose_labels(catalog);
    trace_.write_metadata();
    if (symbols_.count() > 0) {
        write_names(naming);
    }
    write_companions();
}

/// Only now are all functions and processes known, so their libraries get a stream of their own.
void CallStackWriter::write_names(Naming naming)
{
    ctf::StreamWriter stream{trace_, stream_class_, 0, "symbols"};
    const std::uint64_t start = first_time_ - std::min<std::uint64_t>(first_time_, 1);
    if (naming == Naming::Snapshot) {
        symbols_.write_as_snapshot(stream, start, last_time_, trace_.directory());
    } else {
        symbols_.write_as_paths(stream, start, last_time_);
    }
}

void CallStackWriter::write_companions() const
{
    const std::filesystem::path directory = trace_.directory() / ctf::companion_directory;
    ctf::make_directories(directory);
    symbols_.write_map(directory / ctf::symbol_map_file);
    io::Output analysis{directory / ctf::analysis_file, false};
    analysis.write(xml_analysis);
    analysis.commit();
}

} // namespace babelcall::plugin
