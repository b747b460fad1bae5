#include "report/collector.hpp"

#include <algorithm>
#include <utility>

#include "analysis/catalog.hpp"
#include "base/arithmetic.hpp"
#include "base/grown_to.hpp"
#include "base/time.hpp"

namespace babelcall::plugin::report {
namespace {

using base::add_to;
using base::grown_to;

template <typename Map>
typename Map::mapped_type& entry_of(Map& map, std::string_view key)
{
    const auto found = map.find(key);
    return found != map.end() ? found->second : map[std::string{key}];
}

} // namespace

InputRow& Collector::input_of(const model::Origin& origin)
{
    InputRow& input = grown_to(report_.inputs, origin.index);
    input.origin = &origin;
    return input;
}

void Collector::note_time(const model::Origin& origin, std::int64_t time)
{
    std::optional<TimeSpan>& span = input_of(origin).span;
    const TimeSpan known = span.value_or(TimeSpan{time, time});
    span = {std::min(known.begin, time), std::max(known.end, time)};
}

Collector::FunctionState& Collector::state_of(const analysis::Function& function)
{
    FunctionState& state = grown_to(functions_, function.index);
    state.row.function = &function;
    return state;
}

ThreadRow& Collector::row_of(const analysis::Thread& thread)
{
    ThreadRow& row = grown_to(report_.threads, thread.index);
    row.thread = &thread;
    return row;
}

void Collector::on_begin(const analysis::Span& span)
{
    if (span.is_resumed || span.track->kind == analysis::TrackKind::Task) {
        return;
    }
    const analysis::Thread& thread = *span.track->thread;
    TrackState& track = grown_to(tracks_, span.track->index);
    const auto [level, is_new] = track.levels.try_emplace(span.function->index, 0);
    if (is_new && functions_of_threads_.emplace(thread.index, span.function->index).second) {
        ++row_of(thread).functions;
    }
    if (!span.is_call()) {
        return;
    }
    note_time(*thread.process->origin, span.begin);
    if (span.cpu >= 0) {
        row_of(thread).cpus.insert(span.cpu);
    }
    if (level->second != 0) {
        state_of(*span.function).is_recursive = true;
    }
    track.open.push_back({std::exchange(level->second, span.depth + 1)});
}

// An outer call may never return, so each call counts as it ends, less what is counted already.
std::uint64_t Collector::leave(const analysis::Span& span, const analysis::SpanEnd& end)
{
    const std::uint64_t recorded_ns = end.is_duration_recorded ? end.duration_ns : 0;
    if (span.is_resumed) {
        const bool may_overlap = state_of(*span.function).is_recursive;
        return may_overlap ? std::min(recorded_ns, base::elapsed(span.begin, end.time))
                           : recorded_ns;
    }
    TrackState& track = tracks_[span.track->index];
    const OpenCall call = track.open.back();
    track.open.pop_back();
    track.levels[span.function->index] = call.outer_level;
    const std::uint64_t covered_ns = std::max(recorded_ns, call.inner_ns);
    if (call.outer_level != 0) {
        add_to(track.open[call.outer_level - 1].inner_ns, covered_ns);
    }
    return covered_ns - call.inner_ns;
}

void Collector::on_end(const analysis::Span& span, const analysis::SpanEnd& end)
{
    if (!span.is_call()) {
        return;
    }
    const std::uint64_t outermost_ns = leave(span, end);
    ThreadRow& thread = row_of(*span.track->thread);
    // Own times add up to the time within outermost calls, even where rounding gives the callees
    // more than their caller.
    const std::uint64_t traced_ns =
        span.is_resumed ? base::elapsed(span.begin, end.time) : end.self_ns;
    add_to(thread.total_ns, traced_ns);
    add_to(report_.traced_ns, traced_ns);
    if (!end.is_exit()) {
        return;
    }
    note_time(*thread.thread->process->origin, end.time);
    FunctionState& function = state_of(*span.function);
    const std::uint64_t raised = end.outcome == analysis::SpanOutcome::Raised ? 1 : 0;
    ++report_.calls;
    ++thread.calls;
    ++function.row.calls;
    report_.raised += raised;
    thread.raised += raised;
    function.row.raised += raised;
    if (end.is_duration_recorded) {
        function.durations.add(end.duration_ns);
        add_to(function.row.total_ns, end.duration_ns);
        add_to(function.row.outermost_ns, outermost_ns);
        add_to(function.row.self_ns, end.self_ns);
    }
}

void Collector::on_orphan_exit(const model::Stamp& stamp, const analysis::Track*,
                               const model::CallExit&)
{
    input_of(stamp.origin);
    ++report_.orphan_exits;
}

void Collector::on_unfinished(const analysis::Span& span, analysis::Unfinished state)
{
    ++row_of(*span.track->thread).in_flight;
    InFlightRow& row = report_.in_flight.emplace_back(InFlightRow{
        span.function, span.track->thread, std::string{span.call_id}, std::string{span.args},
        std::string{span.kwargs}, span.begin, span.cpu, span.depth, state});
    row.callers.reserve(std::min<std::size_t>(span.depth, InFlightRow::most_callers));
    for (const analysis::Span* caller = span.caller;
         caller && row.callers.size() < InFlightRow::most_callers; caller = caller->caller) {
        row.callers.push_back(caller->function);
    }
}

void Collector::on_sample(const analysis::PlacedSample& sample)
{
    const analysis::Thread& thread = *sample.track.thread;
    note_time(*thread.process->origin, sample.begin);
    note_time(*thread.process->origin, sample.end);
    const std::uint64_t time_ns = sample.time_ns();
    const SampleSum weight{1,
                           time_ns,
                           sample.record.gc ? time_ns : 0,
                           sample.record.idle ? time_ns : 0,
                           sample.allocated_bytes(),
                           sample.released_bytes()};
    report_.sampled.add(weight);
    row_of(thread).sampled.add(weight);
    tasks_.add_sample(sample, weight);
    for (const analysis::Site& site : sample.stack) {
        FunctionState& function = state_of(*site.function);
        if (std::exchange(function.last_sample, report_.sampled.samples) !=
            report_.sampled.samples) {
            function.row.sampled.add(weight);
        }
    }
    if (!sample.stack.empty()) {
        state_of(*sample.stack.back().function).row.sampled_self.add(weight);
    }
}

void Collector::on_task_position(const analysis::Track& track, std::int64_t time,
                                 analysis::Sites stack)
{
    tasks_.move(track, time, stack);
}

void Collector::on_task_waiters(const analysis::Process& process, const model::TaskWaiters& waiters)
{
    tasks_.set_waiters(process, waiters);
}

void Collector::on_exec(const model::Stamp& stamp, const model::Exec& exec)
{
    input_of(stamp.origin);
    report_.commands.push_back({{exec.command.begin(), exec.command.end()},
                                exec.has_exit_code ? std::optional{exec.exit_code} : std::nullopt});
}

void Collector::on_depth_entry(const model::Stamp& stamp, const model::DepthEntry& entry)
{
    input_of(stamp.origin);
    ++entry_of(report_.depth_entries, entry.function);
}

void Collector::on_edge(const model::Stamp& stamp, const model::Edge& edge)
{
    input_of(stamp.origin);
    ++entry_of(entry_of(report_.edges, edge.caller), edge.callee);
}

void Collector::on_malformed(const model::Stamp& stamp, const model::Malformed&)
{
    input_of(stamp.origin);
    ++report_.malformed;
}

void Collector::on_metadata(const model::Stamp& stamp, const model::Metadata&)
{
    input_of(stamp.origin);
}

void Collector::on_loss(const model::Stamp& stamp, const model::Loss& loss)
{
    input_of(stamp.origin);
    ++report_.losses;
    add_to(loss.whole_packets ? report_.discarded_packets : report_.discarded_events,
           loss.count.value_or(0));
}

Report Collector::take_report()
{
    for (FunctionState& state : functions_) {
        FunctionRow& row = state.row;
        row.spread = state.durations.spread();
        if (row.sampled.samples > 0) {
            row.total_ns = row.outermost_ns = row.sampled.time_ns;
            row.self_ns = row.sampled_self.time_ns;
        }
        if (row.calls > 0 || row.sampled.samples > 0) {
            report_.functions.push_back(row);
        }
    }
    std::erase_if(report_.threads, [](const ThreadRow& row) { return !row.thread; });
    std::erase_if(report_.inputs, [](const InputRow& row) { return !row.origin; });
    for (ThreadRow& row : report_.threads) {
        add_to(row.total_ns, row.sampled.time_ns);
    }
    report_.tasks = tasks_.take_rows();
    return std::move(report_);
}

} // namespace babelcall::plugin::report
