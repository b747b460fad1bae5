#include "bt2/event_copy.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace babelcall::bt2 {
namespace {

bool is_a(FieldClass type, bt_field_class_type kind)
{
    return bt_field_class_type_is(bt_field_class_get_type(type.raw()), kind) != 0;
}

void copy(Field from, MutableField to);

void copy_elements(Field from, MutableField to, std::uint64_t length)
{
    if (is_a(from.type(), BT_FIELD_CLASS_TYPE_DYNAMIC_ARRAY)) {
        to.set_length(length);
    }
    for (std::uint64_t i = 0; i < length; ++i) {
        copy(from.element(i), to.element(i));
    }
}

void copy(Field from, MutableField to)
{
    const FieldClass type = from.type();
    if (type.is_signed()) {
        to.set_signed(from.signed_integer());
    } else if (type.is_unsigned()) {
        to.set_unsigned(from.unsigned_integer());
    } else if (type.is_string()) {
        to.set_string(from.string());
    } else if (type.is_array()) {
        copy_elements(from, to, from.length());
    } else if (type.is_structure()) {
        for (std::uint64_t i = 0; i < type.member_count(); ++i) {
            copy(from.member(i), to.member(i));
        }
    } else {
        throw base::Error{"Cannot copy an event that has a field of an unusual type"};
    }
}

bt_message* create_like(const Iterator& owner, Message original)
{
    const bt_event* const event = original.event().raw();
    const bt_stream* const stream = bt_event_borrow_stream_const(event);
    const bt_event_class* const type = bt_event_borrow_class_const(event);
    const std::uint64_t cycles = bt_clock_snapshot_get_value(
        bt_message_event_borrow_default_clock_snapshot_const(original.raw()));
    if (bt_stream_class_supports_packets(bt_stream_borrow_class_const(stream))) {
        return bt_message_event_create_with_packet_and_default_clock_snapshot(
            owner.raw(), type, bt_event_borrow_packet_const(event), cycles);
    }
    return bt_message_event_create_with_default_clock_snapshot(owner.raw(), type, stream, cycles);
}

} // namespace

Shared<Message> copy_event(const Iterator& owner, Message original, const PayloadChanges& changes)
{
    bt_message* const raw = create_like(owner, original);
    auto message = Shared<Message>::adopt(raw);
    const bt_event* const from = original.event().raw();
    bt_event* const to = bt_message_event_borrow_event(raw);
    if (const Field context{bt_event_borrow_common_context_field_const(from)}) {
        copy(context, MutableField{bt_event_borrow_common_context_field(to)});
    }
    if (const Field context{bt_event_borrow_specific_context_field_const(from)}) {
        copy(context, MutableField{bt_event_borrow_specific_context_field(to)});
    }

    const Field payload = original.event().payload();
    const MutableField new_payload{bt_event_borrow_payload_field(to)};
    for (std::uint64_t i = 0; i < payload.type().member_count(); ++i) {
        const auto [name, type] = payload.type().member(i);
        const auto integer =
            std::ranges::find(changes.integers, name, [](auto& each) { return each.first; });
        if (integer != changes.integers.end() && type.is_unsigned()) {
            new_payload.member(i).set_unsigned(integer->second);
            continue;
        }
        if (name != changes.array || !is_a(type, BT_FIELD_CLASS_TYPE_DYNAMIC_ARRAY)) {
            copy(payload.member(i), new_payload.member(i));
            continue;
        }
        const std::uint64_t length = changes.elements.size();
        new_payload.member(i).set_length(length);
        for (std::uint64_t place = 0; place < length; ++place) {
            copy(changes.elements[place], new_payload.member(i).element(place));
        }
        // CTF writers add a field for the length, just before the array.
        if (is_a(type, BT_FIELD_CLASS_TYPE_DYNAMIC_ARRAY_WITH_LENGTH_FIELD) && i > 0 &&
            payload.member(i - 1).type().is_unsigned()) {
            new_payload.member(i - 1).set_unsigned(length);
        }
    }
    return message;
}

} // namespace babelcall::bt2
