#pragma once

#include <map>

#include "events/message_decoder.hpp"
#include "expand/named_calls.hpp"

namespace babelcall::plugin {

/// Sends on each message, or the named calls that it stands for.
class CallExpander final : model::RecordHandler {
public:
    CallExpander(bt2::Iterator& output, const events::DecodingOptions& options)
        : output_{output}, calls_{std::bind_front(&CallExpander::stream_of, this)}, decoder_{
                                                                                        *this,
                                                                                        calls_,
                                                                                        options}
    {}

    /// Takes some messages from the input, and ends its own streams when that ends or fails.
    bt2::Flow read(bt2::Upstream& input);
    void receive(bt2::Message message, bt2::Upstream& input);

private:
    using Stamp = model::Stamp;

    bt2::Flow read_with_batches(bt2::Upstream& input);
    bt2::StreamWriter& stream_of(const model::Origin& origin);
    void close_packets();
    void end_streams();

    // The records of the message in hand. Those of batches go straight to `calls_`.
    void on_call_entry(const Stamp& stamp, const model::CallEntry& entry) override;
    void on_call_exit(const Stamp& stamp, const model::CallExit& exit) override;
    void on_redundant_event() override { is_replaced_ = true; }
    void on_thread_name(const Stamp& stamp, const model::ThreadName& name) override
    {
        calls_.on_thread_name(stamp, name);
    }
    void on_call_cut(const Stamp& stamp, const model::CallCut& cut) override
    {
        calls_.pairing().cut(stamp, cut);
    }
    void on_process_end(const Stamp& stamp, const model::ProcessEnd& end) override
    {
        calls_.pairing().end_process(stamp, end);
    }
    void on_loss(const Stamp& stamp, const model::Loss& loss) override
    {
        calls_.pairing().note_loss(stamp, loss);
    }

    bt2::Iterator& output_;
    NamedCalls calls_;
    events::MessageDecoder decoder_;
    /// By origin.
    std::map<std::uint32_t, bt2::StreamWriter> streams_;
    bool is_replaced_ = false;
};

} // namespace babelcall::plugin
