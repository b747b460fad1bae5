#pragma once

#include <map>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "analysis/call_ids.hpp"
#include "bt2/stream_writer.hpp"
#include "events/message_decoder.hpp"

namespace babelcall::plugin {

/// Sends on each message, or the named call that it stands for.
class CallExpander final : model::RecordHandler {
public:
    CallExpander(bt2::Iterator& output, const events::DecodingOptions& options)
        : output_{output}, decoder_{*this, options}
    {}

    /// Takes some messages from the input, and ends its own streams when that ends or fails.
    bt2::Flow read(bt2::Upstream& input);
    void receive(bt2::Message message, bt2::Upstream& input);

private:
    void close_packets();
    void end_streams();

    void on_call_entry(const model::Stamp& stamp, const model::CallEntry& entry) override;
    void on_call_exit(const model::Stamp& stamp, const model::CallExit& exit) override;
    void on_redundant_event() override { is_replaced_ = true; }
    void on_thread_name(const model::Stamp& stamp, const model::ThreadName& name) override;
    void on_call_cut(const model::Stamp& stamp, const model::CallCut& cut) override
    {
        ids_.cut(stamp, cut);
    }
    void on_process_end(const model::Stamp& stamp, const model::ProcessEnd& end) override;
    void on_loss(const model::Stamp& stamp, const model::Loss& loss) override;

    template <typename Record>
    void send(const model::Stamp& stamp, std::size_t event_class, const Record& record);
    bt2::StreamWriter& stream_at(const model::Stamp& stamp);
    std::string_view name_of_thread(const model::Origin& origin, std::string_view thread) const;

    bt2::Iterator& output_;
    events::MessageDecoder decoder_;
    analysis::CallIds ids_;
    /// By origin.
    std::map<std::uint32_t, bt2::StreamWriter> streams_;
    std::vector<absl::flat_hash_map<std::string, std::string>> thread_names_;
    /// That of the latest message sent.
    std::int64_t time_ = 0;

    /// Whether the records in hand come from batches, not from the message.
    bool is_playing_batches_ = false;
    bool is_replaced_ = false;
};

} // namespace babelcall::plugin
