#include "ctf_sink.hpp"

#include <exception>

#include "base/error.hpp"

namespace babelcall::plugin {

CtfSink::OpenStream::OpenStream(bt2::Message beginning, TraceCopy& its_trace)
    : input{beginning.stream()}, trace{its_trace}, type{trace.copy_of(input->type())},
      writer{trace.writer(), type.declaration(), input->id(), input->name()},
      beginning_time{beginning.cycles()}
{}

void CtfSink::on_message(bt2::Message message)
{
    switch (message.type()) {
    case bt2::MessageType::Event:
        write_event(message);
        break;
    case bt2::MessageType::StreamBeginning:
        begin_stream(message);
        break;
    case bt2::MessageType::StreamEnd:
        end_stream(message);
        break;
    case bt2::MessageType::PacketBeginning:
        begin_packet(message);
        break;
    case bt2::MessageType::PacketEnd:
        find(message.stream()).writer.end_packet(message.cycles());
        break;
    case bt2::MessageType::DiscardedEvents:
        find(message.stream())
            .writer.discard_events(message.discarded_count(), message.cycles(),
                                   message.discarded_until_cycles());
        break;
    case bt2::MessageType::DiscardedPackets:
        find(message.stream())
            .writer.discard_packets(message.discarded_count(), message.cycles(),
                                    message.discarded_until_cycles());
        break;
    case bt2::MessageType::Inactivity:
        break;
    }
}

void CtfSink::write_event(bt2::Message message)
{
    const bt2::Event event = message.event();
    OpenStream& stream = find(event.stream());
    const EventPlan& plan = stream.type.plan_for(event.type());
    const bool has_clock = stream.type.declaration().layout.has_clock;
    has_events_ = true;
    stream.writer.write_event(plan.id, has_clock ? message.event_cycles() : 0,
                              [&](ctf::Buffer& out) {
                                  if (const auto& common_context = stream.type.common_context()) {
                                      common_context->encode(event.common_context(), out);
                                  }
                                  if (plan.specific_context) {
                                      plan.specific_context->encode(event.specific_context(), out);
                                  }
                                  if (plan.payload) {
                                      plan.payload->encode(event.payload(), out);
                                  }
                              });
    if (destination().needs_flush()) {
        flush();
    }
}

void CtfSink::begin_stream(bt2::Message message)
{
    const bt2::Trace input = message.stream().trace();
    TraceCopy& trace = traces_.try_emplace(input.raw(), input, destination()).first->second;
    streams_.try_emplace(message.stream().raw(), message, trace);
}

void CtfSink::end_stream(bt2::Message message)
{
    OpenStream& stream = find(message.stream());
    stream.trace.update_environment();
    stream.writer.finish(stream.beginning_time ? stream.beginning_time : message.cycles());
    latest_stream_ = nullptr;
    streams_.erase(message.stream().raw());
}

void CtfSink::begin_packet(bt2::Message message)
{
    OpenStream& stream = find(message.stream());
    ctf::Buffer context;
    if (const auto& plan = stream.type.packet_context()) {
        plan->encode(message.packet_context(), context);
    }
    stream.writer.begin_packet(message.cycles(), context.bytes());
}

CtfSink::OpenStream& CtfSink::find(bt2::Stream stream)
{
    if (!latest_stream_ || *latest_stream_->input != stream) {
        const auto found = streams_.find(stream.raw());
        if (found == streams_.end()) {
            throw base::Error{"A message belongs to a stream that has not begun"};
        }
        latest_stream_ = &found->second;
    }
    return *latest_stream_;
}

void CtfSink::flush()
{
    for (auto& [input, stream] : streams_) {
        stream.writer.flush();
    }
}

void CtfSink::write_end()
{
    if (traces_.empty()) {
        throw base::Error{"The input has no streams, so there is no trace to write. That happens "
                          "when nothing was recorded, or nothing lies between --begin and --end"};
    }
    // One file that cannot be written is no reason to lose the others.
    std::exception_ptr first_failure;
    const auto attempt = [&](const auto& write) {
        try {
            write();
        } catch (const base::Error&) {
            first_failure = first_failure ? first_failure : std::current_exception();
        }
    };
    for (auto& entry : traces_) {
        entry.second.update_environment();
        if (!is_complete()) {
            entry.second.writer().mark_input_stopped_early();
        }
        attempt([&] { entry.second.writer().write_metadata(); });
    }
    for (auto& entry : streams_) {
        attempt([&] { entry.second.writer.finish(entry.second.beginning_time); });
    }
    if (first_failure) {
        std::rethrow_exception(first_failure);
    }
}

} // namespace babelcall::plugin
