#include "events/message_decoder.hpp"

#include "events/batch_decoder.hpp"
#include "events/call_decoder.hpp"
#include "events/function_decoder.hpp"
#include "events/instant_decoder.hpp"
#include "events/map_decoder.hpp"
#include "events/sample_decoder.hpp"
#include "events/trace_compass_decoder.hpp"

namespace babelcall::events {

MessageDecoder::MessageDecoder(model::RecordHandler& handler, DecodingOptions options)
    : handler_{handler}, context_{std::move(options)}, threads_{handler},
      origins_{[this](bt2::Trace trace, model::Origin& origin) {
          for (const auto& decoder : decoders_) {
              decoder->describe(trace, origin);
          }
      }}
{
    auto maps = std::make_unique<MapDecoder>(handler, context_);
    auto functions =
        std::make_unique<FunctionDecoder>(handler, context_, threads_, *maps, functions_);
    decoders_.push_back(std::make_unique<CallDecoder>(handler, origins_.all(), threads_));
    decoders_.push_back(std::make_unique<SampleDecoder>(handler));
    decoders_.push_back(std::make_unique<TraceCompassDecoder>(handler, threads_));
    auto batches = std::make_unique<BatchDecoder>(handler, origins_, functions_);
    batches_ = batches.get();
    decoders_.push_back(std::move(batches));
    decoders_.push_back(std::move(functions));
    decoders_.push_back(std::move(maps));
    decoders_.push_back(std::make_unique<InstantDecoder>(handler, threads_));
}

void MessageDecoder::notice_batches(bt2::Message message)
{
    has_batches_ = has_batches_ || batches_->notice(message, *context_.input);
}

bt2::Flow MessageDecoder::play_batches_before_next(bt2::Upstream& input, std::size_t most)
{
    return batches_->play_before_next(input, most);
}

void MessageDecoder::play_batches_until(bt2::Message message, bt2::Upstream& input)
{
    if (has_batches_) {
        batches_->play(message, input);
    }
}

bool MessageDecoder::decode(bt2::Message message, bt2::Upstream& input)
{
    context_.input = &input;
    switch (message.type()) {
    case bt2::MessageType::Event:
        return read_event(message);
    case bt2::MessageType::DiscardedEvents:
    case bt2::MessageType::DiscardedPackets:
        read_loss(message);
        return true;
    case bt2::MessageType::PacketEnd:
        if (const auto time = message.time()) {
            handler_.on_still_recording({origins_.of(message.stream()), *time});
        }
        return false;
    case bt2::MessageType::StreamBeginning:
        origins_.note(message.stream());
        notice_batches(message);
        return false;
    case bt2::MessageType::StreamEnd:
        origins_.note(message.stream());
        return false;
    default:
        return false;
    }
}

bool MessageDecoder::read_event(bt2::Message message)
{
    const bt2::Event event = message.event();
    const bt2::EventClass type = event.type();
    if (recent_bindings_[0].first != type) {
        // Entries and exits take turns.
        std::swap(recent_bindings_[0], recent_bindings_[1]);
        if (recent_bindings_[0].first != type) {
            recent_bindings_[0] = {type, &binding_of(message)};
        }
    }
    const Decode& decode_event = recent_bindings_[0].second->decode;
    if (!decode_event) {
        return false;
    }
    latest_time_ = message.event_time();
    decode_event(origins_.of(event.stream()), latest_time_, event);
    return true;
}

void MessageDecoder::read_loss(bt2::Message message)
{
    const std::int64_t time = message.time().value_or(latest_time_);
    handler_.on_loss({origins_.of(message.stream()), time},
                     {message.type() == bt2::MessageType::DiscardedPackets,
                      message.discarded_count(), message.discarded_until().value_or(time)});
}

const MessageDecoder::Binding& MessageDecoder::binding_of(bt2::Message message)
{
    const bt2::EventClass type = message.event().type();
    if (const auto known = bindings_.find(type.raw()); known != bindings_.end()) {
        return known->second;
    }
    Binding binding{bt2::Shared{type}};
    for (auto each = decoders_.begin(); each != decoders_.end() && !binding.decode; ++each) {
        binding.decode = (*each)->bind(type, message.stream().type());
    }
    if (binding.decode && !message.time()) {
        throw base::Error{"The stream of `{}` events has no clock", type.name()};
    }
    // A live stream can gain the class after it has begun.
    notice_batches(message);
    return bindings_.emplace(type.raw(), std::move(binding)).first->second;
}

} // namespace babelcall::events
