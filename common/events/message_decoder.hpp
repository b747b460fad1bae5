#pragma once

#include <array>
#include <memory>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "events/decoder.hpp"
#include "events/decoding_context.hpp"
#include "events/native_functions.hpp"
#include "events/origins.hpp"
#include "events/thread_contexts.hpp"

namespace babelcall::events {

class BatchDecoder;

/// Turns messages into records, whichever source or trace they come from.
class MessageDecoder {
public:
    /// `handler` is only remembered here.
    MessageDecoder(model::RecordHandler& handler, DecodingOptions options);
    MessageDecoder(const MessageDecoder&) = delete;
    MessageDecoder& operator=(const MessageDecoder&) = delete;

    /// Returns whether the message held a record. `input`, which gave it, serves to look ahead.
    bool read(bt2::Message message, bt2::Upstream& input)
    {
        play_batches_until(message, input);
        return decode(message, input);
    }

    // The two steps of `read`, for a caller that must tell their records apart.
    void play_batches_until(bt2::Message message, bt2::Upstream& input);
    bool decode(bt2::Message message, bt2::Upstream& input);

    /// Takes these in place of those of its options. It must come before the first message.
    void use(const symbols::Sources& sources) { functions_.use(sources); }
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
    NativeFunctions functions_{context_.options};
    BatchDecoder* batches_ = nullptr;
    bool has_batches_ = false;
    /// The first that knows an event class decodes it.
    std::vector<std::unique_ptr<Decoder>> decoders_;
    absl::node_hash_map<const void*, Binding> bindings_;

    std::array<std::pair<bt2::EventClass, const Binding*>, 2> recent_bindings_{};
    std::int64_t latest_time_ = 0;
};

} // namespace babelcall::events
