#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/totals.hpp"
#include "report/durations.hpp"

// What the report says, in every format. Its manual page defines each figure.
namespace babelcall::plugin::report {

/// Or the row of a line, or of a file.
struct FunctionRow {
    const analysis::Function* function = nullptr;
    /// For a sampled function, the times are those of its samples.
    analysis::CallTotals totals;
    std::optional<Durations::Spread> spread;
    /// The samples that it is in, and those that it is innermost in. Calls have only `cpu_ns`.
    analysis::Weights sampled;
    analysis::Weights sampled_self;
    std::int64_t line = 0;
    std::optional<std::string> source;
    /// Its calls that have no exit, and their part of `totals.total_ns`.
    std::uint64_t in_flight = 0;
    std::uint64_t in_flight_ns = 0;
    /// Only JSON and CSV have it here.
    std::string label;

    bool is_traced() const { return function->kind == analysis::FunctionKind::Traced; }
};

/// There may be millions, so what few threads have is in ThreadDetails.
struct ThreadRow {
    const analysis::Thread* thread = nullptr;
    /// Calls or samples.
    std::uint64_t count = 0;
    std::uint64_t raised = 0;
    std::uint64_t total_ns = 0;
    std::uint32_t in_flight = 0;
    std::uint32_t functions = 0;
};

struct ThreadDetails {
    /// Sorted.
    std::vector<std::int32_t> cpus;
    /// Of the samples that have more than a time.
    analysis::Weights sampled;
};

struct KeptEvent {
    std::int64_t time = 0;
    std::string name;
    std::string text;
};

struct InFlightRow {
    /// Keeps the report of a deep recursion from growing as its square.
    static constexpr std::size_t most_callers = 32;

    std::uint64_t number;
    const analysis::Function* function;
    const analysis::Thread* thread;
    std::string call_id;
    std::string args;
    std::string kwargs;
    std::int64_t started;
    std::uint64_t open_ns;
    std::int32_t cpu;
    std::uint32_t depth;
    analysis::Unfinished state;
    /// Whether no other call in flight was made within it.
    bool is_innermost = true;
    /// Innermost first.
    std::vector<const analysis::Function*> callers;
    std::optional<std::uint64_t> caller_number;
    std::shared_ptr<const KeptEvent> last_event;
    /// Where `state` says that its process ended.
    model::ProcessEnd process_end;
};

/// Waits for locks. The thread of the next holds each one's lock, and that of the first the last's.
using Deadlock = std::vector<const InFlightRow*>;

struct LockRow {
    struct ByIndex {
        bool operator()(const analysis::Function* one, const analysis::Function* other) const
        {
            return one->index < other->index;
        }
    };

    const analysis::Process* process = nullptr;
    std::string_view lock;
    std::uint64_t waits = 0;
    std::uint64_t total_ns = 0;
    std::uint64_t max_ns = 0;
    // The time waited, by the function that waited and by the thread that held the lock at first.
    std::map<const analysis::Function*, std::uint64_t, ByIndex> waiters;
    std::map<std::string, std::uint64_t> holders;
};

/// Where a sampled thread was last seen.
struct PositionRow {
    static constexpr std::size_t most_sites = 4;

    const analysis::Track* track = nullptr;
    bool is_idle = false;
    /// Innermost first.
    std::vector<analysis::Site> sites;
};

struct TaskRow {
    /// Null while the task is known only from the waiters of others.
    const analysis::TaskTrack* track = nullptr;
    std::int64_t begin = 0;
    std::int64_t end = 0;
    bool has_finished = false;
    std::uint64_t samples = 0;
    std::uint64_t running_ns = 0;
    /// The last one that it was seen at.
    std::vector<analysis::Site> stack;
    /// The tasks that it awaits at the end, and all that it was ever seen to await. Sorted.
    std::vector<std::uint64_t> awaits;
    std::vector<std::uint64_t> awaited;
};

struct CommandRow {
    std::vector<std::string> command;
    std::optional<std::int64_t> exit_code;
};

/// One life of a process. After an `exec`, the command is the latest that made calls.
struct ProcessRow {
    const analysis::Process* process;
    std::optional<std::string> command;
    /// Empty while it runs, and where the input does not say.
    std::optional<model::ProcessEnd> end;
    /// Whether the input tells of the process itself, and not only of its calls or samples.
    bool is_stated = false;
    std::uint64_t threads = 0;
    std::uint64_t calls = 0;
    std::uint64_t traced_ns = 0;
    std::uint64_t samples = 0;
    std::uint64_t sampled_ns = 0;

    std::optional<std::uint64_t> time(std::int64_t model::ProcessEnd::*figure) const
    {
        return end && (*end).*figure >= 0
                   ? std::optional{static_cast<std::uint64_t>((*end).*figure)}
                   : std::nullopt;
    }
    std::optional<std::int32_t> code_of(model::EndCause cause) const
    {
        return end && end->cause == cause ? std::optional{end->code} : std::nullopt;
    }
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
    analysis::Grouping grouping = analysis::Grouping::Function;
    /// What weighs the sampled functions in text.
    analysis::Metric metric = analysis::Metric::Time;
    /// Whether any input has that metric, and CPU times.
    bool has_metric = true;
    bool has_cpu = false;
    /// Whether a recording tells the time of calls outside their waits.
    bool has_waits = false;
    /// Whether source text was asked for.
    bool has_source = false;
    /// Whether the input goes on.
    bool is_running = false;
    bool is_complete = true;
    std::uint64_t calls = 0;
    std::uint64_t raised = 0;
    std::uint64_t orphan_exits = 0;
    std::uint64_t malformed = 0;
    std::uint64_t discarded_events = 0;
    std::uint64_t discarded_packets = 0;
    /// How often a tracer reported a loss, with or without a count.
    std::uint64_t losses = 0;
    std::uint64_t traced_ns = 0;
    analysis::Weights sampled;

    std::vector<InputRow> inputs;
    std::vector<FunctionRow> functions;
    /// Where tasks waited, the longest in total first.
    std::vector<analysis::GroupTotals> awaits;
    /// The longest first.
    std::vector<const ThreadRow*> threads;
    absl::flat_hash_map<const analysis::Thread*, ThreadDetails> thread_details;
    /// In order of entry.
    std::vector<InFlightRow> in_flight;
    /// Empty unless the input goes on.
    std::vector<PositionRow> positions;
    std::vector<const TaskRow*> tasks;
    std::vector<CommandRow> commands;
    /// Those that are stated first, and otherwise in order of appearance.
    std::vector<ProcessRow> processes;
    std::vector<std::string> unrecorded;
    /// As they were typed, each once.
    std::vector<std::string> recorder_options;
    std::vector<const LockRow*> locks;
    std::vector<Deadlock> deadlocks;
    std::map<std::string, std::uint64_t, std::less<>> depth_entries;
    /// By caller, then callee.
    std::map<std::string, std::map<std::string, std::uint64_t, std::less<>>, std::less<>> edges;

    bool has_memory() const { return sampled.allocated_bytes > 0 || sampled.released_bytes > 0; }

    const ThreadDetails& details_of(const ThreadRow& row) const
    {
        static const ThreadDetails none;
        const auto found = thread_details.find(row.thread);
        return found == thread_details.end() ? none : found->second;
    }
};

/// Adds to a sorted vector, unless it is there.
template <typename Value>
void insert_sorted(std::vector<Value>& values, Value value)
{
    if (const auto place = std::ranges::lower_bound(values, value);
        place == values.end() || *place != value) {
        values.insert(place, value);
    }
}

} // namespace babelcall::plugin::report
