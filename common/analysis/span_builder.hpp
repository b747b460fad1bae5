#pragma once

#include "analysis/call_spans.hpp"
#include "analysis/catalog.hpp"
#include "analysis/sample_spans.hpp"

namespace babelcall::analysis {

/// Turns records into spans on tracks; see SpanHandler for what holds of them. Each origin must
/// outlive the builder's last use, and all frames must come from one model::FrameTable.
class SpanBuilder : public model::RecordHandler {
public:
    using Stamp = model::Stamp;

    /// `handler` is only remembered here.
    explicit SpanBuilder(SpanHandler& handler)
        : handler_{handler}, calls_{catalog_, handler}, samples_{catalog_, handler}
    {}
    SpanBuilder(const SpanBuilder&) = delete;
    SpanBuilder& operator=(const SpanBuilder&) = delete;
    virtual ~SpanBuilder() = default;

    /// Ends every open span, then names the calls that have no exit. No record may follow.
    void finish();

    const Catalog& catalog() const { return catalog_; }
    /// Whether there was any call or sample.
    bool has_spans() const { return has_spans_; }
    /// Whether a tracer discarded any events.
    bool has_losses() const { return has_losses_; }
    /// The first thing that a recorder says is missing, if any.
    const std::string& first_unrecorded() const { return first_unrecorded_; }
    /// Empty unless a process was taken to have restarted.
    std::string restart_warning() const { return calls_.restart_warning(); }

    void on_call_entry(const Stamp& stamp, const model::CallEntry& entry) override;
    void on_call_exit(const Stamp& stamp, const model::CallExit& exit) override;
    void on_call_cut(const Stamp& stamp, const model::CallCut& cut) override;
    void on_exec(const Stamp& stamp, const model::Exec& exec) override;
    void on_depth_entry(const Stamp& stamp, const model::DepthEntry& entry) override;
    void on_edge(const Stamp& stamp, const model::Edge& edge) override;
    void on_malformed(const Stamp& stamp, const model::Malformed& line) override;
    void on_metadata(const Stamp& stamp, const model::Metadata& metadata) override;
    void on_sample(const Stamp& stamp, const model::Sample& sample) override;
    void on_task_stack(const Stamp& stamp, const model::TaskStack& task) override;
    void on_task_waiters(const Stamp& stamp, const model::TaskWaiters& waiters) override;
    void on_mark(const Stamp& stamp, const model::Mark& mark) override;
    void on_thread_name(const Stamp& stamp, const model::ThreadName& name) override;
    void on_thread_end(const Stamp& stamp, const model::ThreadEnd& end) override;
    void on_process_start(const Stamp& stamp, const model::ProcessStart& start) override;
    void on_unrecorded(const Stamp& stamp, const model::Unrecorded& unrecorded) override;
    void on_process_end(const Stamp& stamp, const model::ProcessEnd& end) override;
    void on_loss(const Stamp& stamp, const model::Loss& loss) override;
    void on_still_recording(const Stamp& stamp) override;

private:
    SpanHandler& handler_;
    Catalog catalog_;
    CallSpans calls_;
    SampleSpans samples_;
    bool has_spans_ = false;
    bool has_losses_ = false;
    std::string first_unrecorded_;
};

} // namespace babelcall::analysis
