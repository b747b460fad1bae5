#pragma once

#include <deque>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "report/activity.hpp"
#include "report/locks.hpp"
#include "report/report.hpp"
#include "report/task_collector.hpp"

namespace babelcall::plugin::report {

/// Makes a Report: its functions from a call tree, and the rest from the spans themselves.
class Collector final : public analysis::SpanHandler {
public:
    Collector(analysis::Grouping grouping, bool follows_activity);

    const analysis::CallTree& tree() const { return tree_; }
    /// With a `metric`, the functions are those of the inputs that have it. They are not sorted.
    /// `quiet_ns` is for an input that goes on: how long it has been silent.
    Report& report(std::optional<analysis::Metric> metric, std::optional<std::uint64_t> quiet_ns);

    void on_begin(const analysis::Span& span) override;
    void on_end(const analysis::Span& span, const analysis::SpanEnd& end) override;
    void on_orphan_exit(const model::Stamp& stamp, const analysis::Track*,
                        const model::CallExit&) override;
    void on_unfinished(const analysis::Span& span, const analysis::UnfinishedCall& call) override;
    void on_calls_cross(const analysis::Track& track) override { tree_.on_calls_cross(track); }
    void on_track_idle(const analysis::Track& track) override;
    void on_instant_event(const analysis::Track& track, std::int64_t time,
                          const model::InstantEvent& mark) override;
    void on_sample(const analysis::PlacedSample& sample) override;
    void on_await(const analysis::Await& await) override;
    void on_task_position(const analysis::TaskTrack& track, std::int64_t time,
                          analysis::Sites stack) override;
    void on_task_waiters(const analysis::Process& process,
                         const model::TaskWaiters& waiters) override;
    void on_command_run(const model::Stamp& stamp, const model::CommandRun& exec) override;
    void on_depth_entry(const model::Stamp& stamp, const model::DepthEntry& entry) override;
    void on_edge(const model::Stamp& stamp, const model::Edge& edge) override;
    void on_malformed(const model::Stamp& stamp, const model::Malformed&) override;
    void on_metadata(const model::Stamp& stamp, const model::Metadata&) override;
    void on_process_start(const analysis::Process& process,
                          const model::ProcessStart& start) override;
    void on_process_end(const analysis::Process& process, const model::ProcessEnd& end) override;
    void on_unrecorded(const model::Stamp& stamp, const model::Unrecorded& unrecorded) override;
    void on_recorder_option(const model::Stamp& stamp,
                            const model::RecorderOption& option) override;
    void on_loss(const model::Stamp& stamp, const model::Loss& loss) override;

private:
    InputRow& input_of(const model::Origin& origin);
    void note_time(const analysis::Thread& thread, std::int64_t time);
    /// Whoever asks for a row notes a time too, or has done so.
    ThreadRow& row_of(const analysis::Thread& thread)
    {
        if (&thread != latest_thread_) [[unlikely]] {
            switch_to(thread);
        }
        return *latest_row_;
    }
    void switch_to(const analysis::Thread& thread);
    ProcessRow& row_of(const analysis::Process& process);
    void add_up_functions(std::optional<analysis::Metric> metric);
    void add_up_processes();
    void add_in_flight(InFlightRow row);
    void withdraw_open_calls();

    Report report_;
    analysis::CallTree tree_;
    std::optional<Activity> activity_;
    TaskCollector tasks_;
    LockCollector locks_;
    // Each by the index of its subject.
    std::deque<InputRow> inputs_;
    std::deque<ThreadRow> threads_;
    std::vector<Durations> durations_;
    /// The thread that last began each function.
    std::vector<const analysis::Thread*> latest_threads_;
    const analysis::Thread* latest_thread_ = nullptr;
    ThreadRow* latest_row_ = nullptr;
    TimeSpan* latest_span_ = nullptr;
    absl::flat_hash_set<std::pair<std::uint32_t, std::uint32_t>> functions_of_threads_;
    absl::flat_hash_map<const analysis::Thread*, KeptEvent> last_events_;
    std::vector<ProcessRow> stated_processes_;
    /// The place of each running process's row.
    absl::flat_hash_map<const analysis::Process*, std::size_t> running_processes_;
    /// The numbers of the calls in the latest report that were still open.
    absl::flat_hash_set<std::uint64_t> open_in_report_;
};

} // namespace babelcall::plugin::report
