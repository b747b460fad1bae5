#include "report/collector.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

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

Collector::Collector(analysis::Grouping grouping, bool follows_activity)
    : tree_{{.by_line = grouping == analysis::Grouping::Line, .has_awaits = true}}
{
    report_.grouping = grouping;
    if (follows_activity) {
        activity_.emplace();
    }
}

InputRow& Collector::input_of(const model::Origin& origin)
{
    InputRow& input = grown_to(inputs_, origin.index);
    input.origin = &origin;
    return input;
}

[[gnu::always_inline]] inline void Collector::note_time(const analysis::Thread& thread,
                                                        std::int64_t time)
{
    row_of(thread);
    latest_span_->begin = std::min(latest_span_->begin, time);
    latest_span_->end = std::max(latest_span_->end, time);
}

void Collector::switch_to(const analysis::Thread& thread)
{
    latest_thread_ = &thread;
    latest_row_ = &grown_to(threads_, thread.index);
    latest_row_->thread = &thread;
    std::optional<TimeSpan>& span = input_of(*thread.process->origin).span;
    latest_span_ = span ? &*span : &span.emplace(TimeSpan{INT64_MAX, INT64_MIN});
}

void Collector::on_begin(const analysis::Span& span)
{
    tree_.on_begin(span);
    if (activity_) {
        activity_->on_begin(span);
    }
    if (span.is_resumed || span.track->kind == analysis::TrackKind::Task) {
        return;
    }
    const analysis::Thread& thread = *span.track->thread;
    if (std::exchange(grown_to(latest_threads_, span.function->index), &thread) != &thread &&
        functions_of_threads_.emplace(thread.index, span.function->index).second) {
        ++row_of(thread).functions;
    }
    if (span.is_call()) {
        note_time(thread, span.begin);
    }
    if (span.cpu >= 0) {
        insert_sorted(report_.thread_details[&thread].cpus, span.cpu);
    }
}

void Collector::on_end(const analysis::Span& span, const analysis::SpanEnd& end)
{
    if (!span.is_call()) {
        return;
    }
    tree_.on_end(span, end);
    if (activity_) {
        activity_->on_end(span, end);
    }
    if (span.function->is_wait) {
        locks_.add(span, end);
    }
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
    note_time(*thread.thread, end.time);
    const std::uint64_t raised = end.outcome == analysis::SpanOutcome::Raised ? 1 : 0;
    ++report_.calls;
    ++thread.count;
    report_.raised += raised;
    thread.raised += raised;
    if (end.is_duration_recorded) {
        grown_to(durations_, span.function->index).add(end.duration_ns);
    }
}

void Collector::on_orphan_exit(const model::Stamp& stamp, const analysis::Track*,
                               const model::CallExit&)
{
    input_of(stamp.origin);
    ++report_.orphan_exits;
}

void Collector::on_unfinished(const analysis::Span& span, const analysis::UnfinishedCall& call)
{
    tree_.on_unfinished(span, call);
    if (activity_) {
        activity_->on_unfinished(span);
        withdraw_open_calls();
    }
    InFlightRow row = in_flight_row(span, call.state, call.open_ns);
    row.process_end = call.process_end;
    add_in_flight(std::move(row));
}

void Collector::add_in_flight(InFlightRow row)
{
    ++row_of(*row.thread).in_flight;
    if (const auto mark = last_events_.find(row.thread);
        mark != last_events_.end() && row.state != analysis::Unfinished::Abandoned) {
        row.last_event = std::make_shared<KeptEvent>(mark->second);
    }
    report_.in_flight.push_back(std::move(row));
}

void Collector::withdraw_open_calls()
{
    if (open_in_report_.empty()) {
        return;
    }
    std::erase_if(report_.in_flight, [&](const InFlightRow& row) {
        const bool was_open = open_in_report_.contains(row.number);
        row_of(*row.thread).in_flight -= was_open ? 1 : 0;
        return was_open;
    });
    open_in_report_.clear();
}

void Collector::on_track_idle(const analysis::Track& track)
{
    tree_.on_track_idle(track);
    last_events_.erase(track.thread);
    if (activity_) {
        activity_->on_track_idle(track);
    }
}

void Collector::on_instant_event(const analysis::Track& track, std::int64_t time,
                                 const model::InstantEvent& mark)
{
    KeptEvent& kept = last_events_[track.thread];
    kept.time = time;
    kept.name = mark.name;
    kept.text = mark.text;
    if (activity_) {
        activity_->note_time(track, time);
    }
}

void Collector::on_sample(const analysis::PlacedSample& sample)
{
    tree_.on_sample(sample);
    tasks_.add_sample(sample);
    if (activity_) {
        activity_->on_sample(sample);
    }
    const analysis::Thread& thread = *sample.track.thread;
    note_time(thread, sample.begin);
    note_time(thread, sample.end);
    const auto weights = analysis::Weights::of(sample);
    report_.sampled.add(weights);
    ThreadRow& row = row_of(thread);
    ++row.count;
    add_to(row.total_ns, weights.time_ns);
    if (sample.record.gc || sample.record.idle || sample.record.memory_bytes != 0) {
        report_.thread_details[&thread].sampled.add(weights);
    }
}

void Collector::on_await(const analysis::Await& await)
{
    tree_.on_await(await);
    input_of(*await.thread.process->origin);
    add_to(report_.sampled.await_ns, await.time_ns);
}

void Collector::on_task_position(const analysis::TaskTrack& track, std::int64_t time,
                                 analysis::Sites stack)
{
    tasks_.move(track, time, stack);
}

void Collector::on_task_waiters(const analysis::Process& process, const model::TaskWaiters& waiters)
{
    tasks_.set_waiters(process, waiters);
}

void Collector::on_command_run(const model::Stamp& stamp, const model::CommandRun& exec)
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

ProcessRow& Collector::row_of(const analysis::Process& process)
{
    input_of(*process.origin);
    const auto [place, is_new] = running_processes_.try_emplace(&process, stated_processes_.size());
    return is_new
               ? stated_processes_.emplace_back(ProcessRow{.process = &process, .is_stated = true})
               : stated_processes_[place->second];
}

void Collector::on_process_start(const analysis::Process& process, const model::ProcessStart& start)
{
    row_of(process).command = start.command;
}

void Collector::on_process_end(const analysis::Process& process, const model::ProcessEnd& end)
{
    if (end.cause != model::EndCause::Replaced && end.cause != model::EndCause::Exec) {
        row_of(process).end = end;
        running_processes_.erase(&process);
    }
}

void Collector::on_unrecorded(const model::Stamp& stamp, const model::Unrecorded& unrecorded)
{
    input_of(stamp.origin);
    report_.unrecorded.emplace_back(unrecorded.what);
}

void Collector::on_recorder_option(const model::Stamp& stamp, const model::RecorderOption& option)
{
    tree_.on_recorder_option(stamp, option);
    const std::string typed =
        fmt::format("--{}{}{}", option.name, option.value.empty() ? "" : " ", option.value);
    if (std::ranges::find(report_.recorder_options, typed) == report_.recorder_options.end()) {
        report_.recorder_options.push_back(typed);
    }
}

void Collector::on_loss(const model::Stamp& stamp, const model::Loss& loss)
{
    input_of(stamp.origin);
    ++report_.losses;
    add_to(loss.whole_packets ? report_.discarded_packets : report_.discarded_events,
           loss.count.value_or(0));
}

void Collector::add_up_processes()
{
    std::vector<ProcessRow>& rows = report_.processes = stated_processes_;
    absl::flat_hash_map<const analysis::Process*, std::size_t> places;
    for (std::size_t place = 0; place < rows.size(); ++place) {
        places[rows[place].process] = place;
    }
    for (const ThreadRow& thread : threads_) {
        if (!thread.thread) {
            continue;
        }
        const auto [place, is_new] = places.try_emplace(thread.thread->process, rows.size());
        ProcessRow& row =
            is_new ? rows.emplace_back(ProcessRow{thread.thread->process}) : rows[place->second];
        ++row.threads;
        (thread.thread->is_sampled ? row.samples : row.calls) += thread.count;
        add_to(thread.thread->is_sampled ? row.sampled_ns : row.traced_ns, thread.total_ns);
    }
}

void Collector::add_up_functions(std::optional<analysis::Metric> metric)
{
    const bool is_by_await = metric == analysis::Metric::Await;
    const auto includes = [&](const analysis::CallTree::Root& root) {
        return !metric || root.is_of_awaits || (is_by_await ? root.is_sampled : root.has(*metric));
    };
    const bool is_by_file = report_.grouping == analysis::Grouping::File;
    absl::flat_hash_map<std::string_view, Durations> durations_by_file;
    if (is_by_file) {
        for (const analysis::GroupTotals& sums : totals_by(tree_, analysis::Grouping::Function)) {
            durations_by_file[sums.function->file].add(grown_to(durations_, sums.function->index));
        }
    }
    // By function, or by file: how many calls have no exit, and how long they were open.
    using Group = std::pair<const analysis::Function*, std::string_view>;
    const auto group_of = [&](const analysis::Function* function) {
        return is_by_file ? Group{nullptr, function->file} : Group{function, {}};
    };
    absl::flat_hash_map<Group, std::pair<std::uint64_t, std::uint64_t>> in_flight;
    for (const InFlightRow& call : report_.in_flight) {
        if (!metric || metric == analysis::Metric::Time ||
            (metric == analysis::Metric::Cpu && report_.has_waits)) {
            auto& [count, open_ns] = in_flight[group_of(call.function)];
            ++count;
            add_to(open_ns, call.open_ns);
        }
    }
    report_.functions.clear();
    report_.awaits.clear();
    for (const analysis::GroupTotals& sums : totals_by(tree_, report_.grouping, includes)) {
        if (sums.inclusive.await_ns > 0) {
            report_.awaits.push_back(sums);
        }
        FunctionRow row{.function = sums.function, .totals = sums.calls, .line = sums.line};
        if (const auto open = in_flight.find(group_of(sums.function));
            row.is_traced() && open != in_flight.end()) {
            std::tie(row.in_flight, row.in_flight_ns) = open->second;
            add_to(row.totals.total_ns, row.in_flight_ns);
            // The tree's weights, which every other view shows, include these calls.
            row.totals.self_ns = sums.own.time_ns;
            row.totals.outermost_ns = std::max(row.totals.outermost_ns, sums.inclusive.time_ns);
            row.totals.inclusive_ns = std::max(row.totals.inclusive_ns, row.totals.outermost_ns);
        }
        if (sums.calls.calls + row.in_flight > 0) {
            row.sampled.cpu_ns = sums.inclusive.cpu_ns;
            row.sampled_self.cpu_ns = sums.own.cpu_ns;
            row.spread = is_by_file ? durations_by_file[sums.function->file].spread()
                                    : grown_to(durations_, sums.function->index).spread();
        } else if (const std::uint64_t time_ns = sums.inclusive.time_ns;
                   (is_by_await ? sums.inclusive.await_ns : sums.inclusive.samples) > 0) {
            row.totals = {0, 0, time_ns, time_ns, sums.own.time_ns, time_ns};
            row.sampled = sums.inclusive;
            row.sampled_self = sums.own;
        } else {
            continue;
        }
        report_.functions.push_back(std::move(row));
    }
    std::ranges::stable_sort(report_.awaits, std::greater{}, [](const analysis::GroupTotals& sums) {
        return sums.inclusive.await_ns;
    });
}

Report& Collector::report(std::optional<analysis::Metric> metric,
                          std::optional<std::uint64_t> quiet_ns)
{
    using analysis::Metric;
    const bool has_only_memory = !tree_.has(Metric::Time) && tree_.has(Metric::Memory);
    report_.metric = metric.value_or(has_only_memory ? Metric::Memory : Metric::Time);
    report_.has_metric = tree_.roots().empty() || tree_.has(report_.metric);
    report_.has_cpu = std::ranges::any_of(
        tree_.roots(), [](const auto& root) { return root.is_sampled && root.has(Metric::Cpu); });
    report_.has_waits = std::ranges::any_of(tree_.roots(), &analysis::CallTree::Root::has_waits);
    report_.is_running = quiet_ns.has_value();
    withdraw_open_calls();
    add_up_functions(metric);
    report_.positions.clear();
    if (activity_ && quiet_ns) {
        for (InFlightRow& row : activity_->open_calls(*quiet_ns)) {
            open_in_report_.insert(row.number);
            add_in_flight(std::move(row));
        }
        report_.positions = activity_->take_positions();
    }
    report_.inputs.assign(inputs_.begin(), inputs_.end());
    std::erase_if(report_.inputs, [](const InputRow& row) { return !row.origin; });
    report_.threads.clear();
    report_.threads.reserve(threads_.size());
    for (const ThreadRow& row : threads_) {
        if (row.thread) {
            report_.threads.push_back(&row);
        }
    }
    std::ranges::sort(report_.threads, {}, [](const ThreadRow* row) {
        return std::pair{UINT64_MAX - row->total_ns, row->thread->index};
    });
    std::ranges::sort(report_.in_flight, {}, &InFlightRow::number);
    absl::flat_hash_set<std::uint64_t> callers;
    absl::flat_hash_set<std::pair<const analysis::Thread*, analysis::Unfinished>> latest;
    for (std::size_t i = report_.in_flight.size(); i-- > 0;) {
        InFlightRow& row = report_.in_flight[i];
        row.is_innermost = callers.erase(row.number) == 0;
        // A thread's last event was within its latest call.
        if (row.last_event && !latest.emplace(row.thread, row.state).second) {
            row.last_event.reset();
        }
        if (row.caller_number) {
            callers.insert(*row.caller_number);
        }
    }
    report_.tasks = tasks_.rows();
    report_.locks = locks_.rows();
    report_.deadlocks = find_deadlocks(report_.in_flight);
    add_up_processes();
    return report_;
}

} // namespace babelcall::plugin::report
