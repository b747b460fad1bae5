#include "select/made_streams.hpp"

#include "events/event_writer.hpp"
#include "text/units.hpp"

namespace babelcall::plugin {

bt2::StreamWriter& MadeStreams::stream_of(const model::Origin& origin)
{
    auto stream = named_.find(origin.index);
    if (stream == named_.end()) {
        // A reader takes the stream's name for a file in the input's folder.
        stream = named_
                     .try_emplace(origin.index, output_, origin.name + "-expanded",
                                  origin.path + "/calls")
                     .first;
        bt2::StreamWriter& added = stream->second;
        events::declare_events(added, std::type_identity<NamedEvent>{});
        added.set_environment("trace_name", origin.name);
        if (!origin.hostname.empty()) {
            added.set_environment("hostname", origin.hostname);
        }
        added.set_environment(events::expanded_from_key, origins_.identity_of(origin));
    }
    return stream->second;
}

void MadeStreams::send(const model::Stamp& stamp, const NamedEvent& event)
{
    if (stamp.time < time_ && std::holds_alternative<events::ExpandedEntry>(event) &&
        !std::exchange(has_warned_, true)) {
        log_.warning("A batch came {} after its turn, so its calls get a later time than their own",
                     text::human_duration(static_cast<std::uint64_t>(time_ - stamp.time)));
    }
    advance_to(stamp.time);
    events::send_event(stream_of(stamp.origin), time_, event);
}

void MadeStreams::send(const model::Stamp& stamp, const model::CallCut& cut)
{
    if (!cuts_) {
        events::declare_event<model::CallCut>(cuts_.emplace(output_, "cuts", "cuts"), {});
    }
    advance_to(stamp.time);
    events::send_event(*cuts_, 0, time_, cut, {});
    cuts_->close_packet();
}

void MadeStreams::close_packets()
{
    for (auto& [origin, stream] : named_) {
        stream.advance_to(time_);
        stream.close_packet();
    }
}

void MadeStreams::end()
{
    close_packets();
    for (auto& [origin, stream] : named_) {
        stream.end();
    }
    if (cuts_) {
        cuts_->end();
    }
}

} // namespace babelcall::plugin
