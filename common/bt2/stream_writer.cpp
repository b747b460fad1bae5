#include "bt2/stream_writer.hpp"

namespace babelcall::bt2 {
namespace {

/// Enough to make packets cost nothing, and few enough that sink.ctf.fs, which drops its open
/// packet when interrupted, loses little.
constexpr std::size_t events_per_packet = 4096;

} // namespace

StreamWriter::Classes::Classes(bt_self_component* component)
    : trace{Owned<bt_trace_class>::adopt(bt_trace_class_create(component))},
      // A new clock class runs at 1 GHz from the Unix epoch.
      clock{Owned<bt_clock_class>::adopt(bt_clock_class_create(component))},
      stream{Owned<bt_stream_class>::adopt(bt_stream_class_create(trace->raw()))}
{
    // LTTng's name: Babeltrace 1.5 reads traces together only if their clocks share a name.
    check(bt_clock_class_set_name(clock->raw(), "monotonic"));
    check(bt_stream_class_set_default_clock_class(stream->raw(), clock->raw()));
    // Babeltrace 2.1 aborts on stored packets that have no times.
    bt_stream_class_set_supports_packets(stream->raw(), BT_TRUE, BT_TRUE, BT_TRUE);
}

StreamWriter::StreamWriter(Iterator& iterator, const std::string& trace_name,
                           const std::string& stream_name, const StreamWriter* sibling)
    : iterator_{iterator}, mip_version_{bt_self_component_get_graph_mip_version(component())},
      classes_{sibling ? sibling->classes_ : std::make_shared<Classes>(component())},
      trace_{Owned<bt_trace>::adopt(bt_trace_create(classes_->trace->raw()))}
{
    check(bt_trace_set_name(trace_->raw(), trace_name.c_str()));
    stream_ = Owned<bt_stream>::adopt(bt_stream_create(classes_->stream->raw(), trace_->raw()));
    check(bt_stream_set_name(stream_->raw(), stream_name.c_str()));
}

bt_self_component* StreamWriter::component() const
{
    return bt_self_message_iterator_borrow_component(iterator_.raw());
}

void StreamWriter::add_event_class(const char* name, const NewFieldClass& payload)
{
    if (declared_count_++ < classes_->events.size()) {
        return;
    }
    const auto type = Owned<bt_event_class>::adopt(bt_event_class_create(classes_->stream->raw()));
    check(bt_event_class_set_name(type->raw(), name));
    check(bt_event_class_set_payload_field_class(type->raw(), payload->raw()));
    classes_->events.push_back(type->raw());
}

void StreamWriter::set_environment(const char* key, const std::string& value)
{
    check(bt_trace_set_environment_entry_string(trace_->raw(), key, value.c_str()));
}

void StreamWriter::set_environment(const char* key, std::int64_t value)
{
    check(bt_trace_set_environment_entry_integer(trace_->raw(), key, value));
}

void StreamWriter::begin()
{
    if (!std::exchange(has_begun_, true)) {
        iterator_.send(Shared<Message>::adopt(
            bt_message_stream_beginning_create(iterator_.raw(), stream_->raw())));
    }
}

void StreamWriter::open_packet(std::int64_t time)
{
    begin();
    packet_ = Owned<bt_packet>::adopt(bt_packet_create(stream_->raw()));
    room_in_packet_ = events_per_packet;
    iterator_.send(
        Shared<Message>::adopt(bt_message_packet_beginning_create_with_default_clock_snapshot(
            iterator_.raw(), packet_->raw(), static_cast<std::uint64_t>(time))));
}

void StreamWriter::close_packet()
{
    if (const auto packet = std::exchange(packet_, {})) {
        iterator_.send(
            Shared<Message>::adopt(bt_message_packet_end_create_with_default_clock_snapshot(
                iterator_.raw(), packet->raw(), static_cast<std::uint64_t>(time_))));
    }
}

void StreamWriter::inactivity(std::int64_t time)
{
    iterator_.send(Shared<Message>::adopt(bt_message_message_iterator_inactivity_create(
        iterator_.raw(), classes_->clock->raw(), static_cast<std::uint64_t>(time))));
}

void StreamWriter::empty_packets(std::int64_t time, int count)
{
    close_packet();
    advance_to(time);
    for (; count > 0; --count) {
        open_packet(time_);
        close_packet();
    }
}

void StreamWriter::end()
{
    begin();
    close_packet();
    iterator_.send(
        Shared<Message>::adopt(bt_message_stream_end_create(iterator_.raw(), stream_->raw())));
}

void StreamWriter::rewind()
{
    packet_ = {};
    has_begun_ = false;
    time_ = 0;
}

} // namespace babelcall::bt2
