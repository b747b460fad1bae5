#include "formats/ctf/trace_writer.hpp"

#include <sys/random.h>

#include "base/error.hpp"
#include "formats/ctf/directories.hpp"
#include "formats/ctf/stream_file.hpp"
#include "formats/ctf/tsdl.hpp"
#include "io/output.hpp"

namespace babelcall::ctf {
namespace {

namespace fs = std::filesystem;

Uuid random_uuid()
{
    Uuid uuid{};
    if (::getentropy(uuid.data(), uuid.size()) != 0) {
        base::throw_system_error("call", "getentropy");
    }
    // Version 4, variant 1.
    uuid[6] = (uuid[6] & 0x0fU) | 0x40U;
    uuid[8] = (uuid[8] & 0x3fU) | 0x80U;
    return uuid;
}

} // namespace

TraceWriter::TraceWriter(fs::path directory, std::size_t& footprint)
    : directory_{std::move(directory)}, footprint_{footprint}, uuid_{random_uuid()}
{
    file_names_.claim(metadata_file);
    file_names_.claim(index_directory);
}

void TraceWriter::set_environment(Environment environment)
{
    if (environment != environment_) {
        environment_ = std::move(environment);
        is_up_to_date_ = false;
    }
}

void TraceWriter::mark_input_stopped_early()
{
    constexpr const char* key = "input_stopped_early";
    std::erase_if(environment_, [](const EnvironmentEntry& entry) { return entry.key == key; });
    environment_.push_back({key, 1});
    is_up_to_date_ = false;
}

std::string TraceWriter::add_clock(const Clock& clock)
{
    // Babeltrace 1.5 accepts only one clock in a trace, so equal ones are merged.
    for (const NamedClock& known : clocks_) {
        if (known.clock == clock) {
            return known.name;
        }
    }
    Clock named = clock;
    named.name = clock_names_.claim(identifier(clock.name.empty() ? "default" : clock.name));
    clocks_.push_back({clock, named.name});
    declarations_ += tsdl::clock_block(named);
    is_up_to_date_ = false;
    return named.name;
}

void TraceWriter::declare(const StreamClass& stream)
{
    declarations_ += tsdl::stream_block(stream);
    is_up_to_date_ = false;
}

void TraceWriter::declare(const EventClass& event)
{
    declarations_ += tsdl::event_block(event);
    is_up_to_date_ = false;
}

void TraceWriter::write_metadata()
{
    if (is_up_to_date_) {
        return;
    }
    make_directories(directory_);
    io::Output file{directory_ / metadata_file, is_on_disk_};
    file.write(tsdl::trace_block(uuid_) + tsdl::environment_block(environment_) + declarations_);
    file.commit();
    is_on_disk_ = true;
    make_directories(directory_ / index_directory);
    is_up_to_date_ = true;
}

void TraceWriter::move_down(const std::string& name)
{
    if (is_on_disk_) {
        // `name` may be that of a stream file, until that has gone.
        const fs::path halfway = directory_ / file_names_.claim("moving");
        move_trace(directory_, halfway);
        rename_entry(halfway, directory_ / name);
    }
    directory_ /= name;
}

std::string TraceWriter::claim_stream_file(std::string_view stream_name)
{
    return file_names_.claim(file_name(stream_name, "stream"));
}

} // namespace babelcall::ctf
