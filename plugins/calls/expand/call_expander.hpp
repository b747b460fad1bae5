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

    void receive(bt2::Message message, bt2::Upstream& input);
    void close_packets();
    void end_streams();

private:
    void on_call_entry(const model::Stamp& stamp, const model::CallEntry& entry) override;
    void on_call_exit(const model::Stamp& stamp, const model::CallExit& exit) override;
    void on_redundant_event() override { is_replaced_ = true; }
    void on_thread_name(const model::Stamp& stamp, const model::ThreadName& name) override;
    void on_call_cut(const model::Stamp& stamp, const model::CallCut& cut) override
    {
        ids_.cut(stamp, cut);
    }
    void on_process_end(const model::Stamp& stamp, const model::ProcessEnd& end) override
    {
        ids_.end_process(stamp, end);
    }
    void on_loss(const model::Stamp& stamp, const model::Loss& loss) override
    {
        ids_.note_loss(stamp, loss);
    }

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

    bt2::Message message_;
    bool is_replaced_ = false;
};

} // namespace babelcall::plugin
