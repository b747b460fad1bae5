#include "pprof/profile_writer.hpp"

#include <protozero/pbf_writer.hpp>

#include "text/escape.hpp"

namespace babelcall::plugin::pprof {
namespace {

using protozero::pbf_writer;

// The field numbers of profile.proto, by message.
namespace profile {
enum : std::uint8_t {
    SampleType = 1,
    Sample = 2,
    Mapping = 3,
    Location = 4,
    Function = 5,
    StringTable = 6,
    TimeNanos = 9,
    DurationNanos = 10,
    PeriodType = 11,
    Period = 12,
    Comment = 13,
    DefaultSampleType = 14
};
}
namespace value_type {
enum : std::uint8_t { Type = 1, Unit = 2 };
}
namespace sample {
enum : std::uint8_t { LocationId = 1, Value = 2, Label = 3 };
}
namespace label_field {
enum : std::uint8_t { Key = 1, Str = 2 };
}
namespace mapping {
enum : std::uint8_t { Id = 1, HasFunctions = 7, HasFilenames = 8, HasLineNumbers = 9 };
}
namespace location {
enum : std::uint8_t { Id = 1, MappingId = 2, Line = 4 };
}
namespace line_field {
enum : std::uint8_t { FunctionId = 1, Line = 2 };
}
namespace function {
enum : std::uint8_t { Id = 1, Name = 2, SystemName = 3, Filename = 4, StartLine = 5 };
}

constexpr std::uint64_t only_mapping = 1;
constexpr std::size_t compress_size = std::size_t{64} * 1024;

} // namespace

ProfileWriter::ProfileWriter(io::Output& output) : gzip_{output}
{
    intern("");
    // This tells pprof not to look for a binary in which to find the names.
    pbf_writer top{pending_};
    pbf_writer message{top, profile::Mapping};
    message.add_uint64(mapping::Id, only_mapping);
    message.add_bool(mapping::HasFunctions, true);
    message.add_bool(mapping::HasFilenames, true);
    message.add_bool(mapping::HasLineNumbers, true);
}

// pprof prints strings as they are, so they are made fit for a terminal here.
std::int64_t ProfileWriter::intern(std::string_view text)
{
    const auto [place, is_new] =
        strings_.try_emplace(text::printable(text), static_cast<std::int64_t>(strings_.size()));
    if (is_new) {
        pbf_writer{pending_}.add_string(profile::StringTable, place->first);
    }
    return place->second;
}

ProfileWriter::Label ProfileWriter::label(std::string_view key, std::string_view value)
{
    return {intern(key), intern(value)};
}

void ProfileWriter::add_value_type(std::uint32_t field, std::string_view type,
                                   std::string_view unit)
{
    const std::int64_t type_index = intern(type);
    const std::int64_t unit_index = intern(unit);
    pbf_writer top{pending_};
    pbf_writer message{top, field};
    message.add_int64(value_type::Type, type_index);
    message.add_int64(value_type::Unit, unit_index);
}

void ProfileWriter::add_sample_type(std::string_view type, std::string_view unit, bool is_default)
{
    add_value_type(profile::SampleType, type, unit);
    if (is_default) {
        const std::int64_t index = intern(type);
        pbf_writer{pending_}.add_int64(profile::DefaultSampleType, index);
    }
}

void ProfileWriter::set_period(std::string_view type, std::string_view unit, std::int64_t period)
{
    add_value_type(profile::PeriodType, type, unit);
    pbf_writer{pending_}.add_int64(profile::Period, period);
}

void ProfileWriter::set_time(std::int64_t begin_ns, std::int64_t duration_ns)
{
    pbf_writer top{pending_};
    top.add_int64(profile::TimeNanos, begin_ns);
    top.add_int64(profile::DurationNanos, duration_ns);
}

void ProfileWriter::add_comment(std::string_view comment)
{
    const std::int64_t index = intern(comment);
    pbf_writer{pending_}.add_int64(profile::Comment, index);
}

// With a `system_name` too, pprof would take the name for C++ and strip `<module>` to nothing.
std::uint64_t ProfileWriter::add_function(std::string_view name, std::string_view whole_name,
                                          std::string_view file, std::int64_t line)
{
    const std::int64_t name_index = intern(name);
    // pprof shortens a name by its own rules if the two are equal.
    const std::int64_t whole_index = intern(whole_name == name ? "" : whole_name);
    const std::int64_t file_index = intern(file);
    pbf_writer top{pending_};
    pbf_writer message{top, profile::Function};
    message.add_uint64(function::Id, ++functions_);
    message.add_int64(function::Name, name_index);
    message.add_int64(function::SystemName, whole_index);
    message.add_int64(function::Filename, file_index);
    message.add_int64(function::StartLine, line);
    return functions_;
}

std::uint64_t ProfileWriter::add_location(std::uint64_t function_id, std::int64_t line)
{
    pbf_writer top{pending_};
    pbf_writer message{top, profile::Location};
    message.add_uint64(location::Id, ++locations_);
    message.add_uint64(location::MappingId, only_mapping);
    pbf_writer place{message, location::Line};
    place.add_uint64(line_field::FunctionId, function_id);
    place.add_int64(line_field::Line, line);
    return locations_;
}

void ProfileWriter::add_sample(std::span<const std::uint64_t> locations,
                               std::span<const std::int64_t> values, std::span<const Label> labels)
{
    if (pending_.size() >= compress_size) {
        gzip_.write(pending_);
        pending_.clear();
    }
    pbf_writer top{pending_};
    pbf_writer message{top, profile::Sample};
    message.add_packed_uint64(sample::LocationId, locations.rbegin(), locations.rend());
    message.add_packed_int64(sample::Value, values.begin(), values.end());
    for (const Label& each : labels) {
        pbf_writer pair{message, sample::Label};
        pair.add_int64(label_field::Key, each.key);
        pair.add_int64(label_field::Str, each.value);
    }
}

void ProfileWriter::finish()
{
    gzip_.write(pending_);
    gzip_.finish();
}

} // namespace babelcall::plugin::pprof
