#pragma once

#include "analysis/span_builder.hpp"
#include "call_stack_writer.hpp"
#include "components/timeline_size.hpp"
#include "components/trace_sink.hpp"
#include "events/message_decoder.hpp"

namespace babelcall::plugin {

/// Writes calls and samples as a trace that stock Trace Compass draws as flame views.
class TraceCompassSink final : public components::TraceSink, private analysis::SpanHandler {
public:
    static constexpr std::array params{
        components::trace_sink_params[0],
        components::trace_sink_params[1],
        bt2::ParamSpec{"names", bt2::ParamType::Choice,
                       "How functions are named: plainly, by a hidden state snapshot (the "
                       "default), or as `0x0 (/name)`.",
                       "snapshot|paths"},
        events::sysroot_param,
        events::symbols_param,
    };
    static constexpr bt2::ClassInfo info{
        "Write a trace that Trace Compass draws as flame views.",
        "Writes calls and sampled stacks as one CTF trace, which Trace Compass opens with no "
        "set-up and shows as Flame Chart, Flame Graph and function statistics.",
        params};

    explicit TraceCompassSink(const bt2::Setup& setup);

private:
    void on_message(bt2::Message message) override { reader_.read(message, input()); }
    void on_connected(const bt2::Producers& producers) override;
    void on_idle() override;
    bool has_events() const override { return writer_.function_count() > 0; }
    void write_end() override;
    void on_committed() override;

    void on_begin(const analysis::Span& span) override { writer_.begin(span); }
    void on_end(const analysis::Span& span, const analysis::SpanEnd& end) override
    {
        writer_.end(span, end);
        size_.check(writer_.size(), log());
    }
    void on_orphan_exit(const model::Stamp&, const analysis::Track*,
                        const model::CallExit&) override
    {
        ++orphan_exits_;
    }
    void on_instant_event(const analysis::Track& track, std::int64_t time,
                          const model::InstantEvent& mark) override
    {
        writer_.mark(track, time, mark);
    }
    void on_loss(const model::Stamp&, const model::Loss&) override { ++losses_; }

    void note_next_steps();

    Naming naming_;
    CallStackWriter writer_{destination()};
    analysis::SpanBuilder spans_{*this};
    events::MessageDecoder reader_;
    std::uint64_t orphan_exits_ = 0;
    std::uint64_t losses_ = 0;
    components::TimelineSize size_;
};

} // namespace babelcall::plugin
