#include "perfetto/perfetto_sink.hpp"

#include <protozero/pbf_writer.hpp>

#include "analysis/display_names.hpp"
#include "base/error.hpp"
#include "base/grown_to.hpp"
#include "base/time.hpp"
#include "perfetto/fields.hpp"

namespace babelcall::plugin {
namespace {

using namespace perfetto;
using protozero::pbf_writer;

constexpr std::uint32_t sequence_id = 1;

// A row's track has its `tid`. The others lie above all of those.
constexpr std::uint64_t whole_trace_track = std::uint64_t{1} << 32;

std::uint64_t process_track(std::int64_t pid)
{
    return whole_trace_track + 2 * static_cast<std::uint64_t>(pid);
}

std::uint64_t memory_track(std::int64_t pid)
{
    return process_track(pid) + 1;
}

std::uint64_t category_id(analysis::FunctionKind kind)
{
    return static_cast<std::uint64_t>(kind) + 1;
}

void add_text(pbf_writer& message, std::uint32_t field, std::string_view text)
{
    message.add_string(field, text.data(), text.size());
}

template <typename WriteFields>
void add_packet(std::string& out, WriteFields write_fields)
{
    pbf_writer file{out};
    pbf_writer message{file, trace::Packet};
    message.add_uint32(packet::SequenceId, sequence_id);
    write_fields(message);
}

/// For the fields of every event, which pbf_writer would append a byte at a time.
char* put_field(char* end, std::uint32_t field, protozero::pbf_wire_type type, std::uint64_t value)
{
    end += protozero::add_varint_to_buffer(end, field << 3 | static_cast<std::uint32_t>(type));
    return end + protozero::add_varint_to_buffer(end, value);
}

} // namespace

PerfettoSink::PerfettoSink(const bt2::Setup& setup) : SliceSink{setup}
{
    if (output().terminal_width()) {
        throw base::Error{"Perfetto's format is binary: set `path`, or redirect standard output"};
    }
    add_packet(output().buffer(), [](pbf_writer& first) {
        first.add_uint32(packet::SequenceFlags, packet::StateCleared);
        pbf_writer{first, packet::Defaults}.add_uint32(packet::ClockId, clock::FirstOfSequence);
        pbf_writer snapshot{first, packet::ClockSnapshot};
        for (const std::uint32_t id : {clock::Boot, clock::FirstOfSequence}) {
            pbf_writer reading{snapshot, clock::Clocks};
            reading.add_uint32(clock::Id, id);
            reading.add_uint64(clock::Timestamp, 0);
            reading.add_bool(clock::IsIncremental, id != clock::Boot);
        }
    });
    add_packet(output().buffer(), [](pbf_writer& message) {
        using enum analysis::FunctionKind;
        pbf_writer data{message, packet::InternedData};
        for (const auto kind : {Traced, Python, Native, Kernel, Lost}) {
            pbf_writer category{data, interned::Category};
            category.add_uint64(interned::Id, category_id(kind));
            add_text(category, interned::Text, analysis::name_of(kind));
        }
    });
}

template <typename WriteFields>
void PerfettoSink::describe_track(std::uint64_t uuid, WriteFields write_fields)
{
    if (uuid < whole_trace_track || described_tracks_.insert(uuid).second) {
        add_packet(held_, [&](pbf_writer& message) {
            pbf_writer descriptor{message, packet::TrackDescriptor};
            descriptor.add_uint64(track::Uuid, uuid);
            write_fields(descriptor);
        });
    }
}

void PerfettoSink::name_process(std::int64_t pid, std::string_view name)
{
    describe_track(process_track(pid), [&](pbf_writer& descriptor) {
        pbf_writer process{descriptor, track::Process};
        process.add_int64(track::Pid, pid);
        add_text(process, track::ProcessName, name);
    });
}

void PerfettoSink::name_row(const Row& row, std::string_view name)
{
    describe_track(row.tid, [&](pbf_writer& descriptor) {
        pbf_writer thread{descriptor, track::Thread};
        thread.add_int64(track::Pid, row.pid);
        thread.add_uint32(track::Tid, row.tid);
        add_text(thread, track::ThreadName, name);
    });
}

void PerfettoSink::add_event(std::int64_t time, std::uint64_t track, std::uint8_t type,
                             std::string_view shared)
{
    constexpr auto number = protozero::pbf_wire_type::varint;
    constexpr auto message = protozero::pbf_wire_type::length_delimited;
    const auto instant = static_cast<std::uint64_t>(std::max<std::int64_t>(time, 0));
    std::array<char, 64> start;
    char* end = put_field(start.data(), packet::SequenceId, number, sequence_id);
    // A step cannot go back, so an event that is learnt late gives its time in full.
    if (instant < clock_) {
        end = put_field(end, packet::ClockId, number, clock::Boot);
        end = put_field(end, packet::Timestamp, number, instant);
    } else {
        end = put_field(end, packet::Timestamp, number, instant - std::exchange(clock_, instant));
    }
    const std::size_t rest = shared.size() + fields_.size();
    end = put_field(end, packet::TrackEvent, message,
                    3 + static_cast<std::size_t>(protozero::length_of_varint(track)) + rest);
    end = put_field(put_field(end, event::Type, number, type), event::Track, number, track);

    const std::string_view own{start.data(), end};
    std::array<char, 16> frame;
    held_.append(frame.data(), put_field(frame.data(), trace::Packet, message, own.size() + rest));
    held_.append(own).append(shared).append(fields_);
    fields_.clear();
    // A function's label depends on namesakes that may come later.
    if (held_.size() >= (new_functions_.empty() ? std::size_t{64} << 10 : std::size_t{4} << 20)) {
        release();
    }
}

void PerfettoSink::annotate(const Detail& detail)
{
    const auto* const text = std::get_if<std::string_view>(&detail.value);
    if (text ? text->empty() : !std::get<1>(detail.value)) {
        return;
    }
    pbf_writer fields{fields_};
    pbf_writer added{fields, event::Annotation};
    add_text(added, annotation::Name, detail.key);
    text ? add_text(added, annotation::Text, *text)
         : added.add_uint64(annotation::Number, std::get<1>(detail.value).value_or(0));
}

void PerfettoSink::encode_begin(const analysis::Span& span, BeginFields& fields)
{
    const analysis::Function& function = *span.function;
    if (fields.encoded.empty()) {
        new_functions_.push_back(&function);
    }
    fields = {span.source_line};
    pbf_writer encoded{fields.encoded};
    encoded.add_uint64(event::CategoryId, category_id(function.kind));
    encoded.add_uint64(event::NameId, function.index + 1);
    if (!function.file.empty() || !function.symbol.empty()) {
        const auto [known, is_new] =
            locations_.try_emplace({&function, span.source_line}, locations_.size() + 1);
        if (is_new) {
            new_locations_.push_back(known->first);
        }
        encoded.add_uint64(event::LocationId, known->second);
    }
}

void PerfettoSink::begin_slice(const Row& row, const analysis::Span& span)
{
    BeginFields& shared = base::grown_to(begins_, span.function->index);
    if (shared.line != span.source_line || shared.encoded.empty()) [[unlikely]] {
        encode_begin(span, shared);
    }
    if (span.args.size() + span.kwargs.size() > 0 || span.is_resumed) {
        annotate({"args", span.args});
        annotate({"kwargs", span.kwargs});
        annotate({"resumed", std::string_view{span.is_resumed ? "true" : ""}});
    }
    add_event(span.begin, row.tid, event::Begin, shared.encoded);
}

void PerfettoSink::end_slice(const Row& row, const analysis::Span& span,
                             const analysis::SpanEnd& end)
{
    using enum analysis::SpanOutcome;
    if (end.outcome != Returned && end.outcome != Sampled) {
        annotate({"outcome", std::string_view{end.outcome == Raised ? "raised"
                                              : end.outcome == Cut  ? "cut"
                                                                    : "unfinished"}});
    }
    if (!end.value.empty()) {
        annotate({end.outcome == Raised ? "exception" : "result", end.value});
    }
    if (end.is_duration_recorded && end.duration_ns != base::elapsed(span.begin, end.time)) {
        annotate({"duration_ns", std::optional{end.duration_ns}});
    }
    if (row.cut_slices > 0) {
        annotate({"slices_cut_below", std::optional{row.cut_slices}});
    }
    add_event(end.time, row.tid, event::End);
}

void PerfettoSink::add_instant(const Instant& instant)
{
    // On its own row, an instant is a slice like any other.
    const std::uint64_t uuid = !instant.row                       ? whole_trace_track
                               : instant.row->depth < most_levels ? instant.row->tid
                                                                  : process_track(instant.row->pid);
    if (!instant.row) {
        describe_track(
            uuid, [](pbf_writer& descriptor) { add_text(descriptor, track::Name, "Whole trace"); });
    }
    for (const Detail& detail : instant.details) {
        annotate(detail);
    }
    pbf_writer fields{fields_};
    add_text(fields, event::Category, instant.category);
    add_text(fields, event::Name, instant.name);
    add_event(instant.time.value_or(static_cast<std::int64_t>(clock_)), uuid, event::Instant);
}

void PerfettoSink::count_memory(std::int64_t pid, std::int64_t time, std::int64_t bytes)
{
    describe_track(memory_track(pid), [&](pbf_writer& descriptor) {
        descriptor.add_uint64(track::Parent, process_track(pid));
        add_text(descriptor, track::Name, "memory");
        pbf_writer{descriptor, track::Counter}.add_uint32(track::Unit, track::Bytes);
    });
    pbf_writer{fields_}.add_int64(event::CounterValue, bytes);
    add_event(time, memory_track(pid), event::Counter);
}

void PerfettoSink::release()
{
    if (!new_functions_.empty() || !new_locations_.empty()) {
        add_packet(output().buffer(), [&](pbf_writer& message) {
            pbf_writer data{message, packet::InternedData};
            for (const analysis::Function* const function : std::exchange(new_functions_, {})) {
                pbf_writer name{data, interned::Name};
                name.add_uint64(interned::Id, function->index + 1);
                add_text(name, interned::Text, labels_.label_of(*function));
            }
            for (const Location& added : std::exchange(new_locations_, {})) {
                pbf_writer location{data, interned::Location};
                location.add_uint64(interned::Id, locations_[added]);
                add_text(location, interned::File, added.first->file);
                add_text(location, interned::Function, added.first->name);
                location.add_int64(interned::Line, added.second);
            }
        });
    }
    output().write(held_);
    held_.clear();
}

} // namespace babelcall::plugin
