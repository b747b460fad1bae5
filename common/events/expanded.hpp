#pragma once

#include <string>

#include "bt2/trace.hpp"
#include "events/schemas.hpp"
#include "model/threads.hpp"

// What filter.calls.expand writes.
namespace babelcall::events {

/// An entry with what its function event got from a binary and from a context.
struct ExpandedEntry {
    std::string_view call_id;
    std::string_view thread;
    std::string_view function;
    std::string_view args;
    std::string_view kwargs;
    std::int32_t cpu = -1;
    std::string_view source_file;
    std::int64_t source_line = 0;
    std::string_view procname;
};

template <>
struct Schema<ExpandedEntry> {
    using R = ExpandedEntry;
    static constexpr const char* name = Schema<model::CallEntry>::name;
    static constexpr std::tuple members{
        field("call_id", &R::call_id),         field("thread", &R::thread),
        field("function", &R::function),       field("args", &R::args),
        field("kwargs", &R::kwargs),           field("cpu", &R::cpu),
        field("source_file", &R::source_file), field("source_line", &R::source_line),
        field("procname", &R::procname),
    };
};

// What batches say beside their calls.

struct MissingRecords {
    std::uint64_t count = 0;
};

template <>
struct Schema<MissingRecords> {
    static constexpr const char* name = "calls:loss";
    static constexpr std::tuple members{field("count", &MissingRecords::count)};
};

template <>
struct Schema<model::ProcessEnd> {
    static constexpr const char* name = "calls:process_end";
    static constexpr std::tuple members{field("pid", &model::ProcessEnd::pid)};
};

/// A filter cannot add to its input's trace, so expanded calls come in another. This entry of its
/// environment holds the `identity_of` the first, and makes the two one origin.
inline constexpr const char* expanded_from_key = "expanded_from";

/// What tells one LTTng trace from another. Unlike its name and UUID, it survives being copied.
inline std::string identity_of(bt2::Trace trace)
{
    std::string identity;
    for (const char* const key : {"hostname", "trace_creation_datetime", "tracer_buffering_scheme",
                                  "tracer_buffering_id", "architecture_bit_width"}) {
        const bt2::Value value = trace.environment(key);
        const auto number = value.integer();
        identity += number ? std::to_string(*number) : std::string{value.string().value_or("")};
        identity += '/';
    }
    return identity;
}

} // namespace babelcall::events
