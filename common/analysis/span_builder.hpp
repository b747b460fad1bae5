#pragma once

#include <deque>
#include <memory>

#include "analysis/awaits.hpp"
#include "analysis/call_spans.hpp"
#include "analysis/held_spans.hpp"
#include "analysis/sample_spans.hpp"
#include "analysis/selection.hpp"

namespace babelcall::analysis {

/// Turns records into spans on tracks; see TrackHandler for what holds of them. All frames must
/// come from one model::FrameTable.
class SpanBuilder : public CallSpans {
public:
    /// `handler` is only remembered here.
    explicit SpanBuilder(SpanHandler& handler)
        : CallSpans{catalog_, handler}, handler_{handler}, samples_{catalog_, handler},
          awaits_{catalog_, handler}
    {}

    /// Shows the handler only what meets these conditions. They apply before any that were given
    /// earlier, and must come before the first record.
    void select(std::shared_ptr<const Conditions> conditions);
    /// The input is quiet, and someone may be watching.
    void on_quiet();
    /// Ends every open span, then names the calls that have no exit. No record may follow.
    void finish();

    const Catalog& catalog() const { return catalog_; }
    /// Whether there was any call or sample.
    bool has_spans() const { return has_samples_ || !catalog_.functions().empty(); }
    bool has_conditions() const { return !stages_.empty(); }
    /// Whether a tracer discarded any events.
    bool has_losses() const { return has_losses_; }
    /// The first thing that a recorder says is missing, if any.
    const std::string& first_unrecorded() const { return first_unrecorded_; }
    /// Of what was assumed, and of conditions that nothing met.
    std::vector<std::string> warnings() const;

    void on_command_run(const Stamp& stamp, const model::CommandRun& exec) override;
    void on_depth_entry(const Stamp& stamp, const model::DepthEntry& entry) override;
    void on_edge(const Stamp& stamp, const model::Edge& edge) override;
    void on_malformed(const Stamp& stamp, const model::Malformed& line) override;
    void on_metadata(const Stamp& stamp, const model::Metadata& metadata) override;
    void on_sample(const Stamp& stamp, const model::Sample& sample) override;
    void on_task_stack(const Stamp& stamp, const model::TaskStack& task) override;
    void on_task_waiters(const Stamp& stamp, const model::TaskWaiters& waiters) override;
    void on_process_start(const Stamp& stamp, const model::ProcessStart& start) override;
    void on_process_end(const Stamp& stamp, const model::ProcessEnd& end) override;
    void on_unrecorded(const Stamp& stamp, const model::Unrecorded& unrecorded) override;
    void on_recorder_option(const Stamp& stamp, const model::RecorderOption& option) override;
    void on_loss(const Stamp& stamp, const model::Loss& loss) override;

private:
    struct Stage {
        Stage(std::shared_ptr<const Conditions> conditions, Catalog& catalog, TrackHandler& next)
            : held{catalog, next}, selection{std::move(conditions), held}
        {}

        HeldSpans held;
        Selection selection;
    };

    template <typename Test>
    bool all_want(Test test);
    bool wants_process(std::int64_t pid);

    SpanHandler& handler_;
    Catalog catalog_;
    SampleSpans samples_;
    Awaits awaits_;
    /// In the order in which they apply.
    std::deque<Stage> stages_;
    bool has_samples_ = false;
    bool has_losses_ = false;
    std::string first_unrecorded_;
};

} // namespace babelcall::analysis
