#pragma once

#include <cstdint>
#include <optional>

#include "bt2/field.hpp"
#include "bt2/trace.hpp"

namespace babelcall::bt2 {

class Event : public Handle<const bt_event> {
public:
    using Handle::Handle;

    EventClass type() const { return EventClass{bt_event_borrow_class_const(raw())}; }
    Stream stream() const { return Stream{bt_event_borrow_stream_const(raw())}; }
    Field payload() const { return Field{bt_event_borrow_payload_field_const(raw())}; }
    Field common_context() const
    {
        return Field{bt_event_borrow_common_context_field_const(raw())};
    }
    Field specific_context() const
    {
        return Field{bt_event_borrow_specific_context_field_const(raw())};
    }
};

enum class MessageType {
    StreamBeginning = BT_MESSAGE_TYPE_STREAM_BEGINNING,
    StreamEnd = BT_MESSAGE_TYPE_STREAM_END,
    Event = BT_MESSAGE_TYPE_EVENT,
    PacketBeginning = BT_MESSAGE_TYPE_PACKET_BEGINNING,
    PacketEnd = BT_MESSAGE_TYPE_PACKET_END,
    DiscardedEvents = BT_MESSAGE_TYPE_DISCARDED_EVENTS,
    DiscardedPackets = BT_MESSAGE_TYPE_DISCARDED_PACKETS,
    Inactivity = BT_MESSAGE_TYPE_MESSAGE_ITERATOR_INACTIVITY,
};

/// Times are nanoseconds from the origin of the stream's clock.
class Message : public Handle<const bt_message> {
public:
    using Handle::Handle;

    MessageType type() const { return static_cast<MessageType>(bt_message_get_type(raw())); }
    Event event() const { return Event{bt_message_event_borrow_event_const(raw())}; }
    /// A null handle for an inactivity message.
    Stream stream() const;
    /// Of a packet's beginning; a null handle if packets have none.
    Field packet_context() const
    {
        return Field{bt_packet_borrow_context_field_const(
            bt_message_packet_beginning_borrow_packet_const(raw()))};
    }

    /// Empty if the message has none. For a loss, the time at which it began.
    std::optional<std::int64_t> time() const;
    /// The same, faster, for an event whose stream is known to have a clock.
    std::int64_t event_time() const
    {
        return nanoseconds(bt_message_event_borrow_default_clock_snapshot_const(raw()));
    }

    /// How many events or packets were lost, if known.
    std::optional<std::uint64_t> discarded_count() const;
    std::optional<std::int64_t> discarded_until() const;

    // The same three times, as values of the stream's clock.
    std::optional<std::uint64_t> cycles() const;
    std::uint64_t event_cycles() const
    {
        return bt_clock_snapshot_get_value(
            bt_message_event_borrow_default_clock_snapshot_const(raw()));
    }
    std::optional<std::uint64_t> discarded_until_cycles() const;

private:
    const bt_clock_snapshot* clock_snapshot() const;
    const bt_clock_snapshot* discarded_until_snapshot() const;
    static std::int64_t nanoseconds(const bt_clock_snapshot* snapshot);
};

} // namespace babelcall::bt2
