#pragma once

#include "analysis/selector.hpp"
#include "events/message_decoder.hpp"

namespace babelcall::plugin {

/// Decides on messages, one after another.
class MessageSelector final : public analysis::Selector {
public:
    MessageSelector(const analysis::Conditions& conditions, const events::DecodingOptions& options)
        : Selector{conditions}, decoder_{*this, options}
    {}

    const analysis::Decision& decide(bt2::Message message, bt2::Upstream& input)
    {
        // Only events count, since two readings of one input agree on nothing else.
        start(message.type() == bt2::MessageType::Event ? 1 : 0);
        decoder_.read(message, input);
        return decision();
    }

private:
    events::MessageDecoder decoder_;
};

} // namespace babelcall::plugin
