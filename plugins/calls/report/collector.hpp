#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "report/report.hpp"
#include "report/task_collector.hpp"

namespace babelcall::plugin::report {

/// Adds spans up into a Report.
class Collector final : public analysis::SpanHandler {
public:
    /// Rows come in order of appearance.
    Report take_report();

    void on_begin(const analysis::Span& span) override;
    void on_end(const analysis::Span& span, const analysis::SpanEnd& end) override;
    void on_orphan_exit(const model::Stamp& stamp, const analysis::Track*,
                        const model::CallExit&) override;
    void on_unfinished(const analysis::Span& span, analysis::Unfinished state) override;
    void on_sample(const analysis::PlacedSample& sample) override;
    void on_task_position(const analysis::Track& track, std::int64_t time,
                          analysis::Sites stack) override;
    void on_task_waiters(const analysis::Process& process,
                         const model::TaskWaiters& waiters) override;
    void on_exec(const model::Stamp& stamp, const model::Exec& exec) override;
    void on_depth_entry(const model::Stamp& stamp, const model::DepthEntry& entry) override;
    void on_edge(const model::Stamp& stamp, const model::Edge& edge) override;
    void on_malformed(const model::Stamp& stamp, const model::Malformed&) override;
    void on_metadata(const model::Stamp& stamp, const model::Metadata&) override;
    void on_loss(const model::Stamp& stamp, const model::Loss& loss) override;

private:
    struct FunctionState {
        FunctionRow row;
        Durations durations;
        bool is_recursive = false;
        /// The number of the last sample that counted for it.
        std::uint64_t last_sample = 0;
    };

    struct OpenCall {
        /// How many calls enclose the nearest one of the same function, itself included; or 0.
        std::uint32_t outer_level;
        /// What the function's calls within this one have added to its `outermost_ns`.
        std::uint64_t inner_ns = 0;
    };

    struct TrackState {
        std::vector<OpenCall> open;
        /// By function, the level of its innermost open call.
        absl::flat_hash_map<std::uint32_t, std::uint32_t> levels;
    };

    InputRow& input_of(const model::Origin& origin);
    void note_time(const model::Origin& origin, std::int64_t time);
    FunctionState& state_of(const analysis::Function& function);
    ThreadRow& row_of(const analysis::Thread& thread);
    /// Returns what the span adds to the `outermost_ns` of its function.
    std::uint64_t leave(const analysis::Span& span, const analysis::SpanEnd& end);

    Report report_;
    TaskCollector tasks_;
    std::vector<FunctionState> functions_;
    std::vector<TrackState> tracks_;
    absl::flat_hash_set<std::pair<std::uint32_t, std::uint32_t>> functions_of_threads_;
};

} // namespace babelcall::plugin::report
