#pragma once

#include "events/schemas.hpp"
#include "model/threads.hpp"

// What source.calls.recording and filter.calls.expand write.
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
    std::uint32_t lane = 0;
    std::string_view symbol;
    std::string_view call_file;
    std::int64_t call_line = 0;
};

template <>
struct Schema<ExpandedEntry> {
    using R = ExpandedEntry;
    static constexpr const char* name = Schema<model::CallEntry>::name;
    static constexpr std::tuple members{
        field("call_id", &R::call_id),
        field("thread", &R::thread),
        field("function", &R::function),
        field("args", &R::args),
        field("kwargs", &R::kwargs),
        field("cpu", &R::cpu),
        field("source_file", &R::source_file),
        field("source_line", &R::source_line),
        field("procname", &R::procname),
        optional_field("lane", &R::lane),
        optional_field("symbol", &R::symbol),
        optional_field("call_file", &R::call_file),
        optional_field("call_line", &R::call_line),
    };
};

// What batches say beside their calls.

struct MissingRecords {
    std::uint64_t count = 0;
    std::string_view thread;
};

template <>
struct Schema<MissingRecords> {
    static constexpr const char* name = "calls:loss";
    static constexpr std::tuple members{field("count", &MissingRecords::count),
                                        optional_field("thread", &MissingRecords::thread)};
};

template <>
struct Schema<model::ThreadEnd> {
    using R = model::ThreadEnd;
    static constexpr const char* name = "calls:thread_end";
    static constexpr std::tuple members{field("thread", &R::thread), field("lane", &R::lane)};
};

template <>
struct Schema<model::ProcessStart> {
    using R = model::ProcessStart;
    static constexpr const char* name = "calls:process_start";
    static constexpr std::tuple members{field("pid", &R::pid), field("command", &R::command)};
};

template <>
struct Schema<model::ProcessEnd> {
    using R = model::ProcessEnd;
    static constexpr const char* name = "calls:process_end";
    static constexpr std::tuple members{
        field("pid", &R::pid), optional_field("cause", &R::cause), optional_field("code", &R::code),
        optional_field("cpu_ns", &R::cpu_ns), optional_field("cpu_wait_ns", &R::cpu_wait_ns)};
};

template <>
struct Schema<model::Unrecorded> {
    static constexpr const char* name = "calls:not_recorded";
    static constexpr std::tuple members{field("what", &model::Unrecorded::what)};
};

template <>
struct Schema<model::RecorderOption> {
    using R = model::RecorderOption;
    static constexpr const char* name = "calls:recorder_option";
    static constexpr std::tuple members{field("name", &R::name), field("value", &R::value)};
};

} // namespace babelcall::events
