#pragma once

#include "calls/call_spans.hpp"
#include "calls/catalog.hpp"
#include "calls/sample_spans.hpp"

namespace babelcall::calls {

/// Turns records into spans on tracks; see SpanHandler for what holds of them. Each origin must
/// outlive the builder's last use, and all frames must come from one mojo::FrameTable.
class SpanBuilder final : public RecordHandler {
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

    void on_call_entry(const Stamp& stamp, const ouroboros::CallEntry& entry) override;
    void on_call_exit(const Stamp& stamp, const ouroboros::CallExit& exit) override;
    void on_exec(const Stamp& stamp, const ouroboros::Exec& exec) override;
    void on_depth_entry(const Stamp& stamp, const ouroboros::DepthEntry& entry) override;
    void on_edge(const Stamp& stamp, const ouroboros::Edge& edge) override;
    void on_malformed(const Stamp& stamp, const ouroboros::Malformed& line) override;
    void on_metadata(const Stamp& stamp, const mojo::Metadata& metadata) override;
    void on_sample(const Stamp& stamp, const mojo::Sample& sample) override;
    void on_task_stack(const Stamp& stamp, const mojo::TaskStack& task) override;
    void on_task_waiters(const Stamp& stamp, const mojo::TaskWaiters& waiters) override;
    void on_loss(const Stamp& stamp, const Loss& loss) override;

private:
    SpanHandler& handler_;
    Catalog catalog_;
    CallSpans calls_;
    SampleSpans samples_;
    bool has_losses_ = false;
};

} // namespace babelcall::calls
