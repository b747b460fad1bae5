#pragma once

#include <absl/container/node_hash_map.h>

#include "components/trace_sink.hpp"
#include "formats/ctf/stream_writer.hpp"
#include "trace_copy.hpp"

namespace babelcall::plugin {

/// Writes any messages as CTF 1.8.
class CtfSink final : public components::TraceSink {
public:
    static constexpr bt2::ClassInfo info{
        "Write CTF 1.8 traces, quickly and without losing events.",
        "Writes any messages as CTF 1.8, with packet indexes. `path` is the trace itself if there "
        "is one, and otherwise gets a subdirectory for each. After Ctrl-C or an error in the "
        "input, every event received is readable.",
        components::trace_sink_params};

    explicit CtfSink(const bt2::Setup& setup) : TraceSink{setup, bt2::Role::Plain} {}

private:
    struct OpenStream {
        OpenStream(bt2::Message beginning, TraceCopy& its_trace);

        bt2::Shared<bt2::Stream> input;
        TraceCopy& trace;
        StreamClassCopy& type;
        ctf::StreamWriter writer;
        ctf::Time beginning_time;
    };

    void on_message(bt2::Message message) override;
    void on_idle() override { flush(); }
    bool has_events() const override { return has_events_; }
    void write_end() override;

    void write_event(bt2::Message message);
    void begin_stream(bt2::Message message);
    void end_stream(bt2::Message message);
    void begin_packet(bt2::Message message);
    OpenStream& find(bt2::Stream stream);
    void flush();

    absl::node_hash_map<const void*, TraceCopy> traces_;
    absl::node_hash_map<const void*, OpenStream> streams_;
    OpenStream* latest_stream_ = nullptr;
    bool has_events_ = false;
};

} // namespace babelcall::plugin
