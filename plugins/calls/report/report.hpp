#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/spans.hpp"
#include "base/arithmetic.hpp"
#include "report/durations.hpp"

// What the report says, in every format. Its manual page defines each figure.
namespace babelcall::plugin::report {

/// The sum of some samples.
struct SampleSum {
    std::uint64_t samples = 0;
    std::uint64_t time_ns = 0;
    std::uint64_t gc_ns = 0;
    std::uint64_t idle_ns = 0;
    std::uint64_t allocated_bytes = 0;
    std::uint64_t released_bytes = 0;

    void add(const SampleSum& other)
    {
        samples += other.samples;
        base::add_to(time_ns, other.time_ns);
        base::add_to(gc_ns, other.gc_ns);
        base::add_to(idle_ns, other.idle_ns);
        base::add_to(allocated_bytes, other.allocated_bytes);
        base::add_to(released_bytes, other.released_bytes);
    }
};

struct FunctionRow {
    const analysis::Function* function = nullptr;
    std::uint64_t calls = 0;
    std::uint64_t raised = 0;
    std::uint64_t total_ns = 0;
    /// The total without the calls that ran within another call of this function.
    std::uint64_t outermost_ns = 0;
    std::uint64_t self_ns = 0;
    std::optional<Durations::Spread> spread;
    /// The samples that it is in, and those that it is innermost in.
    SampleSum sampled;
    SampleSum sampled_self;

    bool is_traced() const { return function->kind == analysis::FunctionKind::Traced; }
};

struct ThreadRow {
    const analysis::Thread* thread = nullptr;
    std::uint64_t calls = 0;
    std::uint64_t raised = 0;
    std::uint64_t in_flight = 0;
    std::uint64_t functions = 0;
    std::uint64_t total_ns = 0;
    std::set<std::int32_t> cpus;
    SampleSum sampled;
};

struct InFlightRow {
    /// Keeps the report of a deep recursion from growing as its square.
    static constexpr std::size_t most_callers = 32;

    const analysis::Function* function;
    const analysis::Thread* thread;
    std::string call_id;
    std::string args;
    std::string kwargs;
    std::int64_t started;
    std::int32_t cpu;
    std::uint32_t depth;
    analysis::Unfinished state;
    /// Innermost first.
    std::vector<const analysis::Function*> callers;
};

struct TaskRow {
    const analysis::Track* track = nullptr;
    std::int64_t begin = 0;
    std::int64_t end = 0;
    bool has_finished = false;
    SampleSum running;
    /// The last one that it was seen at.
    std::vector<analysis::Site> stack;
    /// The tasks that it awaits at the end, and all that it was ever seen to await.
    std::set<std::uint64_t> awaits;
    std::set<std::uint64_t> awaited;
};

struct CommandRow {
    std::vector<std::string> command;
    std::optional<std::int64_t> exit_code;
};

struct TimeSpan {
    std::int64_t begin;
    std::int64_t end;
};

struct InputRow {
    const model::Origin* origin = nullptr;
    std::optional<TimeSpan> span;
};

struct Report {
    std::uint64_t calls = 0;
    std::uint64_t raised = 0;
    std::uint64_t orphan_exits = 0;
    std::uint64_t malformed = 0;
    std::uint64_t discarded_events = 0;
    std::uint64_t discarded_packets = 0;
    /// How often a tracer reported a loss, with or without a count.
    std::uint64_t losses = 0;
    std::uint64_t traced_ns = 0;
    SampleSum sampled;

    std::vector<InputRow> inputs;
    std::vector<FunctionRow> functions;
    std::vector<ThreadRow> threads;
    std::vector<InFlightRow> in_flight;
    std::vector<TaskRow> tasks;
    std::vector<CommandRow> commands;
    std::map<std::string, std::uint64_t, std::less<>> depth_entries;
    /// By caller, then callee.
    std::map<std::string, std::map<std::string, std::uint64_t, std::less<>>, std::less<>> edges;
};

} // namespace babelcall::plugin::report
