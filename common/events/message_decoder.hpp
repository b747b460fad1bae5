#pragma once

#include <array>
#include <memory>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "events/decoder.hpp"
#include "events/decoding_context.hpp"
#include "events/origins.hpp"
#include "events/thread_contexts.hpp"

namespace babelcall::events {

class BatchDecoder;

/// Turns messages into records, whichever source or trace they come from.
class MessageDecoder {
public:
    /// The handlers are only remembered here. The second gets what batches hold.
    MessageDecoder(model::RecordHandler& handler, model::RecordHandler& of_batches,
                   DecodingOptions options);
    MessageDecoder(model::RecordHandler& handler, DecodingOptions options)
        : MessageDecoder{handler, handler, std::move(options)}
    {}
    MessageDecoder(const MessageDecoder&) = delete;
    MessageDecoder& operator=(const MessageDecoder&) = delete;

    /// Returns whether the message held a record. `input`, which gave it, serves to look ahead.
    bool read(bt2::Message message, bt2::Upstream& input);

    bool has_batches() const { return has_batches_; }
    /// For a caller that must not get too many records at once: see BatchDecoder.
    bt2::Flow play_batches_before_next(bt2::Upstream& input, std::size_t most);
    const Origins& origins() const { return origins_; }

private:
    /// It holds its key, so that nothing else can take that address.
    struct Binding {
        bt2::Shared<bt2::EventClass> type;
        Decode decode;
    };

    void notice_batches(bt2::Message message);
    bool read_event(bt2::Message message);
    void read_loss(bt2::Message message);
    const Binding& binding_of(bt2::Message message);

    model::RecordHandler& handler_;
    DecodingContext context_;
    ThreadContexts threads_;
    Origins origins_;
    BatchDecoder* batches_ = nullptr;
    bool has_batches_ = false;
    /// The first that knows an event class decodes it.
    std::vector<std::unique_ptr<Decoder>> decoders_;
    absl::node_hash_map<const void*, Binding> bindings_;

    std::array<std::pair<bt2::EventClass, const Binding*>, 2> recent_bindings_{};
    std::int64_t latest_time_ = 0;
};

} // namespace babelcall::events
