#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bt2/field_class_builder.hpp"
#include "bt2/iterator.hpp"

namespace babelcall::bt2 {

/// Sends the messages of a trace that has one stream, on a 1 GHz clock from the Unix epoch. It
/// opens and closes the stream and its packets around the events.
class StreamWriter {
public:
    StreamWriter(Iterator& iterator, const std::string& trace_name, const std::string& stream_name);

    // Declare these before the first message.
    FieldClassBuilder field_classes() const { return {trace_class_->raw(), mip_version_}; }
    /// Event classes are numbered from 0, in the order added.
    void add_event_class(const char* name, const NewFieldClass& payload);
    void set_environment(const char* key, const std::string& value);
    void set_environment(const char* key, std::int64_t value);

    /// `fill` receives the payload. Times must not decrease.
    template <typename Fill>
    void event(std::size_t event_class, std::int64_t time, Fill&& fill)
    {
        if (room_in_packet_ == 0) {
            open_packet(time);
        }
        --room_in_packet_;
        time_ = time;
        bt_message* const raw = bt_message_event_create_with_packet_and_default_clock_snapshot(
            iterator_.raw(), event_classes_[event_class], packet_->raw(),
            static_cast<std::uint64_t>(time));
        auto message = Shared<Message>::adopt(raw);
        fill(MutableField{bt_event_borrow_payload_field(bt_message_event_borrow_event(raw))});
        send(std::move(message));
    }

    /// Lets sinks that work by whole packets write what they have.
    void close_packet();
    /// Promises that no event will come before `time`.
    void inactivity(std::int64_t time);
    void end();

    /// The time of the last message.
    std::int64_t time() const { return time_; }
    /// Starts the same stream again.
    void rewind();

    /// For an input that cannot be read twice: keeps the first messages, so that sending them again
    /// can stand in for a seek that comes early.
    void keep_first_messages() { can_replay_ = true; }
    bool can_replay() const { return can_replay_; }
    const std::vector<Shared<Message>>& first_messages() const { return first_messages_; }

private:
    void begin();
    void open_packet(std::int64_t time);
    void keep(const Shared<Message>& message);

    void send(Shared<Message> message)
    {
        if (can_replay_) {
            keep(message);
        }
        iterator_.send(std::move(message));
    }

    Iterator& iterator_;
    std::uint64_t mip_version_;
    Owned<bt_trace_class> trace_class_;
    Owned<bt_clock_class> clock_class_;
    Owned<bt_stream_class> stream_class_;
    Owned<bt_trace> trace_;
    Owned<bt_stream> stream_;
    Owned<bt_packet> packet_;
    /// The stream class owns them.
    std::vector<const bt_event_class*> event_classes_;

    bool has_begun_ = false;
    std::size_t room_in_packet_ = 0;
    std::int64_t time_ = 0;
    bool can_replay_ = false;
    std::vector<Shared<Message>> first_messages_;
};

} // namespace babelcall::bt2
