#pragma once

#include "analysis/call_spans.hpp"
#include "analysis/catalog.hpp"
#include "analysis/sample_spans.hpp"

namespace babelcall::analysis {

/// Turns records into spans on tracks; see SpanHandler for what holds of them. Each origin must
/// outlive the builder's last use, and all frames must come from one mojo::FrameTable.
class SpanBuilder final : public model::RecordHandler {
public:
    /// `handler` is only remembered here.
    explicit SpanBuilder(SpanHandler& handler)
        : handler_{handler}, calls_{catalog_, handler}, samples_{catalog_, handler}
    {}
    SpanBuilder(const SpanBuilder&) = delete;
    SpanBuilder& operator=(const SpanBuilder&) = delete;

    /// Ends every open span, then names the calls that have no exit. No record may follow.
    void finish();

    const Catalog& catalog() const { return catalog_; }
    /// Whether a tracer discarded any events.
    bool has_losses() const { return has_losses_; }

    void on_call_entry(const model::Stamp& stamp, const model::CallEntry& entry) override;
    void on_call_exit(const model::Stamp& stamp, const model::CallExit& exit) override;
    void on_exec(const model::Stamp& stamp, const model::Exec& exec) override;
    void on_depth_entry(const model::Stamp& stamp, const model::DepthEntry& entry) override;
    void on_edge(const model::Stamp& stamp, const model::Edge& edge) override;
    void on_malformed(const model::Stamp& stamp, const model::Malformed& line) override;
    void on_metadata(const model::Stamp& stamp, const model::Metadata& metadata) override;
    void on_sample(const model::Stamp& stamp, const model::Sample& sample) override;
    void on_task_stack(const model::Stamp& stamp, const model::TaskStack& task) override;
    void on_task_waiters(const model::Stamp& stamp, const model::TaskWaiters& waiters) override;
    void on_loss(const model::Stamp& stamp, const model::Loss& loss) override;

private:
    SpanHandler& handler_;
    Catalog catalog_;
    CallSpans calls_;
    SampleSpans samples_;
    bool has_losses_ = false;
};

} // namespace babelcall::analysis
