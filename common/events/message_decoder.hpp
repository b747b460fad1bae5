#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "events/decoder.hpp"
#include "events/decoding_context.hpp"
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
    bool read(bt2::Message message, bt2::Upstream& input);

    /// The first step of `read`, for a caller that must tell these records from the message's own:
    /// gives what batches hold up to its time.
    void play_batches(bt2::Message message, bt2::Upstream& input);
    bool has_batches() const { return has_batches_; }
    /// Whether a live input has yet to send batches whose calls may come before its next message.
    bool awaits_batches(bt2::Upstream& input);
    /// The first trace of an origin.
    bt2::Trace trace_of(const model::Origin& origin) const { return first_traces_[origin.index]; }

private:
    // These two hold their key, so that nothing else can take its address.
    struct Binding {
        bt2::Shared<bt2::EventClass> type;
        Decode decode;
    };
    struct KnownTrace {
        bt2::Shared<bt2::Trace> trace;
        model::Origin* origin = nullptr;
    };
    /// What joins a trace and the calls that were expanded from it.
    using Identity = std::pair<std::string, bool>;

    bool read_event(bt2::Message message);
    void read_loss(bt2::Message message);
    const Binding& binding_of(bt2::Message message);
    model::Origin& origin_of(bt2::Stream stream);
    model::Origin& add_trace(bt2::Trace trace);

    model::RecordHandler& handler_;
    DecodingContext context_;
    ThreadContexts threads_;
    std::deque<model::Origin> origins_;
    /// By origin. `traces_` holds them.
    std::vector<bt2::Trace> first_traces_;
    BatchDecoder* batches_ = nullptr;
    bool has_batches_ = false;
    /// The first that knows an event class decodes it.
    std::vector<std::unique_ptr<Decoder>> decoders_;
    absl::node_hash_map<const void*, Binding> bindings_;
    absl::node_hash_map<const void*, KnownTrace> traces_;
    /// Origins that have only one of the two so far, and whether that is the expanded one.
    std::multimap<Identity, model::Origin*> unjoined_;

    std::array<std::pair<bt2::EventClass, const Binding*>, 2> recent_bindings_{};
    bt2::Stream latest_stream_;
    model::Origin* latest_origin_ = nullptr;
    std::int64_t latest_time_ = 0;
};

} // namespace babelcall::events
