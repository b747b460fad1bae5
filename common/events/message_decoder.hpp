#pragma once

#include <array>
#include <deque>
#include <memory>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "events/decoder.hpp"

namespace babelcall::events {

/// Turns messages into records, whichever source or trace they come from.
class MessageDecoder {
public:
    /// `handler` is only remembered here.
    explicit MessageDecoder(model::RecordHandler& handler);
    MessageDecoder(const MessageDecoder&) = delete;
    MessageDecoder& operator=(const MessageDecoder&) = delete;

    /// Returns whether the message held a record.
    bool read(bt2::Message message);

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

    bool read_event(bt2::Message message);
    void read_loss(bt2::Message message);
    const Binding& binding_of(bt2::Message message);
    model::Origin& origin_of(bt2::Stream stream);

    model::RecordHandler& handler_;
    std::deque<model::Origin> origins_;
    /// The first that knows an event class decodes it.
    std::vector<std::unique_ptr<Decoder>> decoders_;
    absl::node_hash_map<const void*, Binding> bindings_;
    absl::node_hash_map<const void*, KnownTrace> traces_;

    std::array<std::pair<bt2::EventClass, const Binding*>, 2> recent_bindings_{};
    bt2::Stream latest_stream_;
    model::Origin* latest_origin_ = nullptr;
    std::int64_t latest_time_ = 0;
};

} // namespace babelcall::events
