#include "formats/recording/writer.hpp"

#include <fmt/format.h>

#include "base/time.hpp"
#include "formats/recording/layout.hpp"

namespace babelcall::recording {
namespace {

void write_event(ctf::StreamWriter& stream, std::uint64_t time, const batch::Event& event)
{
    stream.write_event(0, time, [&](ctf::Buffer& out) {
        out.put_integer(event.version, 1);
        out.put_integer(event.pid, 4);
        out.put_integer(event.tid, 4);
        out.put_string(event.thread_name);
        out.put_integer(event.program, 8);
        out.put_integer(event.writer, 8);
        out.put_integer(event.first_record, 8);
        out.put_integer(event.record_count, 4);
        out.put_integer(static_cast<std::uint64_t>(event.begin_time), 8);
        out.put_integer(static_cast<std::uint64_t>(event.end_time), 8);
        out.put_bytes(event.records);
        out.put_integer(0, 1);
    });
}

} // namespace

Writer::Writer(const std::filesystem::path& directory, const std::string& command,
               std::int64_t epoch_offset, std::int64_t start_time)
    : trace_{directory, footprint_}, id_{fmt::format("{:02x}", fmt::join(trace_.uuid(), ""))},
      type_{declare(command, epoch_offset)}, batches_{trace_, type_, 0, batches_file},
      names_{trace_, type_, 1, names_file},
      start_time_{static_cast<std::uint64_t>(start_time)}, time_{start_time_}
{}

ctf::StreamClass Writer::declare(const std::string& command, std::int64_t epoch_offset)
{
    using ctf::Type;
    trace_.set_environment({{id_key, id_}, {command_key, command}});
    // A machine without a battery may believe that it started before the epoch.
    const std::int64_t offset = std::max<std::int64_t>(epoch_offset, 0);
    ctf::StreamClass type{.clock = trace_.add_clock({.name = "monotonic",
                                                     .offset_seconds = offset / base::ns_per_second,
                                                     .offset_cycles = static_cast<std::uint64_t>(
                                                         offset % base::ns_per_second)})};
    trace_.declare(type);
    trace_.declare(ctf::EventClass{.name = batch::event_name,
                                   .payload = Type::structure({
                                       {"version", Type::integer(1)},
                                       {"pid", Type::integer(4)},
                                       {"tid", Type::integer(4)},
                                       {"thread_name", Type::string()},
                                       {"program", Type::integer(8)},
                                       {"writer", Type::integer(8, false, 16)},
                                       {"first_record", Type::integer(8)},
                                       {"record_count", Type::integer(4)},
                                       {"begin_clock", Type::integer(8)},
                                       {"end_clock", Type::integer(8)},
                                       {"records", Type::string()},
                                   })});
    return type;
}

void Writer::write(const batch::Event& event)
{
    write_event(batches_, time_, event);
}

void Writer::write_names(const batch::Event& event)
{
    write_event(names_, start_time_, event);
}

void Writer::advance_to(std::int64_t time)
{
    time_ = std::max(time_, static_cast<std::uint64_t>(time));
    names_.flush();
    // The last event may have filled its packet, and a reader takes an empty one for the end.
    if (batches_.has_open_packet()) {
        batches_.end_packet(time_);
    }
}

} // namespace babelcall::recording
