#pragma once

#include "call_stack_writer.hpp"
#include "calls/reader.hpp"
#include "calls/span_builder.hpp"
#include "trace_sink.hpp"

namespace babelcall::plugin {

/// Writes calls and samples as a trace that stock Trace Compass draws as flame views.
class TraceCompassSink final : public TraceSink, private calls::SpanHandler {
public:
    static constexpr bt2::ClassInfo info{
        "Write a trace that Trace Compass draws as flame views.",
        "Writes calls and sampled stacks as one CTF trace, which Trace Compass opens with no "
        "set-up "
        "and shows as Flame Chart, Flame Graph and function statistics.",
        trace_sink_params};

    explicit TraceCompassSink(const bt2::Setup& setup) : TraceSink{setup} {}

private:
    void on_message(bt2::Message message) override { reader_.read(message); }
    void on_idle() override { writer_.flush(); }
    bool has_events() const override { return writer_.function_count() > 0; }
    void write_end() override;
    void on_committed() override;

    void on_begin(const calls::Span& span) override { writer_.begin(span); }
    void on_end(const calls::Span& span, const calls::SpanEnd& end) override
    {
        writer_.end(span, end);
    }
    void on_orphan_exit(const calls::Stamp&, const calls::Track*,
                        const ouroboros::CallExit&) override
    {
        ++orphan_exits_;
    }
    void on_loss(const calls::Stamp&, const calls::Loss&) override { ++losses_; }

    CallStackWriter writer_{destination()};
    calls::SpanBuilder spans_{*this};
    calls::Reader reader_{spans_};
    std::uint64_t orphan_exits_ = 0;
    std::uint64_t losses_ = 0;
};

} // namespace babelcall::plugin
