#include "events/message_decoder.hpp"

#include "events/batch_decoder.hpp"
#include "events/call_decoder.hpp"
#include "events/expanded.hpp"
#include "events/function_decoder.hpp"
#include "events/map_decoder.hpp"
#include "events/mark_decoder.hpp"
#include "events/sample_decoder.hpp"
#include "events/trace_compass_decoder.hpp"

namespace babelcall::events {

MessageDecoder::MessageDecoder(model::RecordHandler& handler, DecodingOptions options)
    : handler_{handler}, context_{std::move(options)}, threads_{handler}
{
    auto maps = std::make_unique<MapDecoder>(handler, context_);
    auto functions = std::make_unique<FunctionDecoder>(handler, context_, threads_, *maps);
    decoders_.push_back(std::make_unique<CallDecoder>(handler, origins_, threads_, *functions));
    decoders_.push_back(std::make_unique<SampleDecoder>(handler));
    decoders_.push_back(std::make_unique<TraceCompassDecoder>(handler, threads_));
    auto batches = std::make_unique<BatchDecoder>(
        handler, context_.options, *maps,
        [this](bt2::Stream stream) -> const model::Origin& { return origin_of(stream); });
    batches_ = batches.get();
    decoders_.push_back(std::move(batches));
    decoders_.push_back(std::move(functions));
    decoders_.push_back(std::move(maps));
    decoders_.push_back(std::make_unique<MarkDecoder>(handler, threads_));
}

void MessageDecoder::play_batches(bt2::Message message, bt2::Upstream& input)
{
    has_batches_ = has_batches_ || shows_batches(message);
    if (has_batches_) {
        batches_->play(message, input);
    }
}

bool MessageDecoder::awaits_batches(bt2::Upstream& input)
{
    const bt2::Message next = input.peek(0);
    if (!next) {
        return input.is_quiet();
    }
    const auto time = next.time();
    return time && !batches_->look_ahead(*time, input);
}

bool MessageDecoder::read(bt2::Message message, bt2::Upstream& input)
{
    context_.input = &input;
    if (has_batches_) {
        batches_->play(message, input);
    }
    switch (message.type()) {
    case bt2::MessageType::Event:
        return read_event(message);
    case bt2::MessageType::DiscardedEvents:
    case bt2::MessageType::DiscardedPackets:
        read_loss(message);
        return true;
    case bt2::MessageType::PacketEnd:
        if (const auto time = message.time()) {
            handler_.on_still_recording({origin_of(message.stream()), *time});
        }
        return false;
    case bt2::MessageType::StreamBeginning:
        has_batches_ = has_batches_ || shows_batches(message);
        [[fallthrough]];
    case bt2::MessageType::StreamEnd:
        // Once a stream has ended, another may take its address.
        latest_stream_ = {};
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
    const Decode& decode = recent_bindings_[0].second->decode;
    if (!decode) {
        return false;
    }
    latest_time_ = message.event_time();
    decode(origin_of(event.stream()), latest_time_, event);
    return true;
}

void MessageDecoder::read_loss(bt2::Message message)
{
    const std::int64_t time = message.time().value_or(latest_time_);
    handler_.on_loss({origin_of(message.stream()), time},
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
    if (!has_batches_) {
        // A live stream can gain the class after it has begun.
        play_batches(message, *context_.input);
    }
    return bindings_.emplace(type.raw(), std::move(binding)).first->second;
}

model::Origin& MessageDecoder::origin_of(bt2::Stream stream)
{
    if (stream == latest_stream_) {
        return *latest_origin_;
    }
    const bt2::Trace trace = stream.trace();
    KnownTrace& known = traces_[trace.raw()];
    if (!known.origin) {
        known = {bt2::Shared{trace}, &add_trace(trace)};
    }
    latest_stream_ = stream;
    latest_origin_ = known.origin;
    return *latest_origin_;
}

model::Origin& MessageDecoder::add_trace(bt2::Trace trace)
{
    const auto expanded_from = trace.environment(expanded_from_key).string();
    const std::string identity = expanded_from ? std::string{*expanded_from} : identity_of(trace);
    if (const auto other = unjoined_.extract({identity, !expanded_from})) {
        return *other.mapped();
    }
    model::Origin& origin = origins_.emplace_back();
    first_traces_.push_back(trace);
    origin.index = static_cast<std::uint32_t>(origins_.size() - 1);
    // A trace read from CTF has its name only in its environment.
    origin.name = trace.environment("trace_name").string().value_or(trace.name());
    origin.hostname = trace.environment("hostname").string().value_or("");
    for (const auto& decoder : decoders_) {
        decoder->describe(trace, origin);
    }
    if (expanded_from || !origin.hostname.empty()) {
        unjoined_.emplace(Identity{identity, expanded_from.has_value()}, &origin);
    }
    return origin;
}

} // namespace babelcall::events
