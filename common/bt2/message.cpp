#include "bt2/message.hpp"

#include "bt2/error.hpp"

namespace babelcall::bt2 {

Stream Message::stream() const
{
    switch (type()) {
    case MessageType::StreamBeginning:
        return Stream{bt_message_stream_beginning_borrow_stream_const(raw())};
    case MessageType::StreamEnd:
        return Stream{bt_message_stream_end_borrow_stream_const(raw())};
    case MessageType::Event:
        return event().stream();
    case MessageType::PacketBeginning:
        return Stream{
            bt_packet_borrow_stream_const(bt_message_packet_beginning_borrow_packet_const(raw()))};
    case MessageType::PacketEnd:
        return Stream{
            bt_packet_borrow_stream_const(bt_message_packet_end_borrow_packet_const(raw()))};
    case MessageType::DiscardedEvents:
        return Stream{bt_message_discarded_events_borrow_stream_const(raw())};
    case MessageType::DiscardedPackets:
        return Stream{bt_message_discarded_packets_borrow_stream_const(raw())};
    case MessageType::Inactivity:
        break;
    }
    return {};
}

std::optional<std::int64_t> Message::time() const
{
    const bt_clock_snapshot* const snapshot = clock_snapshot();
    return snapshot ? std::optional{nanoseconds(snapshot)} : std::nullopt;
}

std::optional<std::uint64_t> Message::cycles() const
{
    const bt_clock_snapshot* const snapshot = clock_snapshot();
    return snapshot ? std::optional{bt_clock_snapshot_get_value(snapshot)} : std::nullopt;
}

const bt_clock_snapshot* Message::clock_snapshot() const
{
    if (type() == MessageType::Inactivity) {
        return bt_message_message_iterator_inactivity_borrow_clock_snapshot_const(raw());
    }
    const bt_stream_class* const stream_class = bt_stream_borrow_class_const(stream().raw());
    if (!bt_stream_class_borrow_default_clock_class_const(stream_class)) {
        return {};
    }
    const bt_clock_snapshot* snapshot = nullptr;
    constexpr auto known = BT_MESSAGE_STREAM_CLOCK_SNAPSHOT_STATE_KNOWN;
    switch (type()) {
    case MessageType::StreamBeginning:
        if (bt_message_stream_beginning_borrow_default_clock_snapshot_const(raw(), &snapshot) !=
            known) {
            return {};
        }
        break;
    case MessageType::StreamEnd:
        if (bt_message_stream_end_borrow_default_clock_snapshot_const(raw(), &snapshot) != known) {
            return {};
        }
        break;
    case MessageType::Event:
        return bt_message_event_borrow_default_clock_snapshot_const(raw());
    case MessageType::PacketBeginning:
        if (bt_stream_class_packets_have_beginning_default_clock_snapshot(stream_class)) {
            snapshot = bt_message_packet_beginning_borrow_default_clock_snapshot_const(raw());
        }
        break;
    case MessageType::PacketEnd:
        if (bt_stream_class_packets_have_end_default_clock_snapshot(stream_class)) {
            snapshot = bt_message_packet_end_borrow_default_clock_snapshot_const(raw());
        }
        break;
    case MessageType::DiscardedEvents:
        if (bt_stream_class_discarded_events_have_default_clock_snapshots(stream_class)) {
            snapshot =
                bt_message_discarded_events_borrow_beginning_default_clock_snapshot_const(raw());
        }
        break;
    case MessageType::DiscardedPackets:
        if (bt_stream_class_discarded_packets_have_default_clock_snapshots(stream_class)) {
            snapshot =
                bt_message_discarded_packets_borrow_beginning_default_clock_snapshot_const(raw());
        }
        break;
    case MessageType::Inactivity:
        break;
    }
    return snapshot;
}

std::optional<std::uint64_t> Message::discarded_count() const
{
    std::uint64_t count = 0;
    const auto availability = type() == MessageType::DiscardedEvents
                                  ? bt_message_discarded_events_get_count(raw(), &count)
                                  : bt_message_discarded_packets_get_count(raw(), &count);
    return availability == BT_PROPERTY_AVAILABILITY_AVAILABLE ? std::optional{count} : std::nullopt;
}

std::optional<std::int64_t> Message::discarded_until() const
{
    const bt_clock_snapshot* const snapshot = discarded_until_snapshot();
    return snapshot ? std::optional{nanoseconds(snapshot)} : std::nullopt;
}

std::optional<std::uint64_t> Message::discarded_until_cycles() const
{
    const bt_clock_snapshot* const snapshot = discarded_until_snapshot();
    return snapshot ? std::optional{bt_clock_snapshot_get_value(snapshot)} : std::nullopt;
}

const bt_clock_snapshot* Message::discarded_until_snapshot() const
{
    if (!clock_snapshot()) {
        return {};
    }
    return type() == MessageType::DiscardedEvents
               ? bt_message_discarded_events_borrow_end_default_clock_snapshot_const(raw())
               : bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(raw());
}

std::int64_t Message::nanoseconds(const bt_clock_snapshot* snapshot)
{
    std::int64_t time = 0;
    if (bt_clock_snapshot_get_ns_from_origin(snapshot, &time) !=
        BT_CLOCK_SNAPSHOT_GET_NS_FROM_ORIGIN_STATUS_OK) {
        throw LibraryError{"A message's time does not fit in 64 bits of nanoseconds"};
    }
    return time;
}

} // namespace babelcall::bt2
