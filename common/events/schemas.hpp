#pragma once

#include <array>
#include <tuple>

#include "model/calls.hpp"
#include "model/notes.hpp"
#include "model/samples.hpp"
#include "model/threads.hpp"

// The event classes, each defined once. The writer and the decoders both work from these tables.
namespace babelcall::events {

/// Ties a payload field to a member of a record.
template <typename Record, typename T>
struct Member {
    const char* name;
    T Record::*pointer;
    /// A reader leaves an optional member at its default when the event lacks the field.
    bool required;
};

template <typename Record, typename T>
constexpr Member<Record, T> field(const char* name, T Record::*pointer)
{
    return {name, pointer, true};
}

template <typename Record, typename T>
constexpr Member<Record, T> optional_field(const char* name, T Record::*pointer)
{
    return {name, pointer, false};
}

template <typename Record>
struct Schema;

/// Calls `visit(index, member)` for each member of a tuple, in order.
template <typename Members, typename Visit>
constexpr void for_each_member(const Members& members, Visit&& visit)
{
    std::apply(
        [&](const auto&... member) {
            std::size_t index = 0;
            (visit(index++, member), ...);
        },
        members);
}

constexpr auto labels(model::Outcome)
{
    return std::array{"returned", "raised"};
}

constexpr auto labels(model::CutCause)
{
    return std::array{"caller_ended", "process_ended"};
}

constexpr auto labels(model::EndCause)
{
    return std::array{"replaced", "exec", "exit", "signal", "unknown"};
}

constexpr auto labels(model::FrameKind)
{
    return std::array{"python", "native", "kernel"};
}

// The LTTng-UST provider has the required fields of these two classes.
template <>
struct Schema<model::CallEntry> {
    using R = model::CallEntry;
    static constexpr const char* name = "ouroboros:call_entry";
    static constexpr std::tuple members{
        field("call_id", &R::call_id),
        field("thread", &R::thread),
        field("function", &R::function),
        field("args", &R::args),
        field("kwargs", &R::kwargs),
        field("cpu", &R::cpu),
        optional_field("lane", &R::lane),
        optional_field("line", &R::input_line),
        optional_field("recorded_time", &R::recorded_time),
    };
};

template <>
struct Schema<model::CallExit> {
    using R = model::CallExit;
    static constexpr const char* name = "ouroboros:call_exit";
    static constexpr std::tuple members{
        field("call_id", &R::call_id),
        field("thread", &R::thread),
        field("function", &R::function),
        field("value", &R::value),
        field("outcome", &R::outcome),
        field("duration_ns", &R::duration_ns),
        optional_field("lane", &R::lane),
        optional_field("line", &R::input_line),
        optional_field("has_duration", &R::has_duration),
        optional_field("recorded_time", &R::recorded_time),
    };
};

template <>
struct Schema<model::CallCut> {
    using R = model::CallCut;
    static constexpr const char* name = "calls:cut";
    static constexpr std::tuple members{
        field("input", &R::input),     field("thread", &R::thread),     field("lane", &R::lane),
        field("call_id", &R::call_id), field("function", &R::function), field("cause", &R::cause),
    };
};

template <>
struct Schema<model::CommandRun> {
    using R = model::CommandRun;
    static constexpr const char* name = "ouroboros:exec";
    static constexpr std::tuple members{
        field("command", &R::command),
        field("exit_code", &R::exit_code),
        field("has_exit_code", &R::has_exit_code),
        field("stdout", &R::standard_output),
        field("stderr", &R::standard_error),
        field("line", &R::input_line),
    };
};

template <>
struct Schema<model::DepthEntry> {
    using R = model::DepthEntry;
    static constexpr const char* name = "ouroboros:depth_entry";
    static constexpr std::tuple members{field("function", &R::function), field("depth", &R::depth),
                                        field("cpu", &R::cpu), field("line", &R::input_line)};
};

template <>
struct Schema<model::Edge> {
    using R = model::Edge;
    static constexpr const char* name = "ouroboros:edge";
    static constexpr std::tuple members{field("caller", &R::caller), field("callee", &R::callee),
                                        field("line", &R::input_line)};
};

template <>
struct Schema<model::Other> {
    using R = model::Other;
    static constexpr const char* name = "ouroboros:other";
    static constexpr std::tuple members{field("text", &R::text), field("line", &R::input_line)};
};

template <>
struct Schema<model::Malformed> {
    using R = model::Malformed;
    static constexpr const char* name = "ouroboros:malformed";
    static constexpr std::tuple members{field("line", &R::input_line), field("reason", &R::reason),
                                        field("text", &R::text)};
};

/// How events carry `frames`: as structures, or as ids that `mojo:frame` events define.
enum class FrameForm { Inline, Ids };

template <>
struct Schema<model::Frame> {
    using R = model::Frame;
    static constexpr const char* name = "mojo:frame";
    static constexpr std::tuple inline_members{
        field("function", &R::function), field("filename", &R::filename),
        field("line", &R::line),         field("line_end", &R::line_end),
        field("column", &R::column),     field("column_end", &R::column_end),
        field("kind", &R::kind),
    };
    static constexpr auto members = std::tuple_cat(std::tuple{field("id", &R::id)}, inline_members);
};

template <>
struct Schema<model::Metadata> {
    using R = model::Metadata;
    static constexpr const char* name = "mojo:metadata";
    static constexpr std::tuple members{field("key", &R::key), field("value", &R::value)};
};

template <>
struct Schema<model::Sample> {
    using R = model::Sample;
    static constexpr const char* name = "mojo:sample";
    static constexpr std::tuple members{
        field("pid", &R::pid),
        field("iid", &R::iid),
        field("thread", &R::thread),
        field("time_us", &R::time_us),
        field("memory_bytes", &R::memory_bytes),
        field("gc", &R::gc),
        field("idle", &R::idle),
        field("invalid", &R::invalid),
        field("task_id", &R::task_id),
        field("stack_id", &R::stack_id),
        field("frames", &R::frames),
    };
};

template <>
struct Schema<model::TaskStack> {
    using R = model::TaskStack;
    static constexpr const char* name = "mojo:task_stack";
    static constexpr std::tuple members{field("pid", &R::pid), field("thread", &R::thread),
                                        field("task_id", &R::task_id), field("name", &R::name),
                                        field("frames", &R::frames)};
};

template <>
struct Schema<model::TaskWaiters> {
    using R = model::TaskWaiters;
    static constexpr const char* name = "mojo:task_waiters";
    static constexpr std::tuple members{field("pid", &R::pid), field("task_id", &R::task_id),
                                        field("waiters", &R::waiters)};
};

/// Keys of a profile's environment. They repeat its leading metadata, which trimming drops.
namespace environment {
inline constexpr const char* mojo_version = "mojo_version";
inline constexpr const char* mojo_mode = "mojo_mode";
inline constexpr const char* mojo_interval = "mojo_interval";
inline constexpr const char* mojo_austin = "mojo_austin";
/// Set where a profile took its date from its file without being asked to.
inline constexpr const char* date_source = "mojo_date_source";
} // namespace environment

} // namespace babelcall::events
