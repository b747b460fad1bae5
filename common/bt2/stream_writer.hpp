#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "bt2/field_class_builder.hpp"
#include "bt2/iterator.hpp"

namespace babelcall::bt2 {

/// Sends the messages of a trace that has one stream, on a 1 GHz clock from the Unix epoch. It
/// opens and closes the stream and its packets around the events.
class StreamWriter {
public:
    /// A stream that has a `sibling` must declare the same event classes, and shares them. That
    /// also shares the library's pools of events.
    StreamWriter(Iterator& iterator, const std::string& trace_name, const std::string& stream_name,
                 const StreamWriter* sibling = nullptr);

    // Declare these before the first message.
    FieldClassBuilder field_classes() const { return {classes_->trace->raw(), mip_version_}; }
    /// Event classes are numbered from 0, in the order added.
    void add_event_class(const char* name, const NewFieldClass& payload);
    void set_environment(const char* key, const std::string& value);
    void set_environment(const char* key, std::int64_t value);

    /// `fill` receives the payload.
    template <typename Fill>
    void event(std::size_t event_class, std::int64_t time, Fill&& fill)
    {
        advance_to(time);
        if (!packet_) {
            open_packet(time_);
        }
        bt_message* const raw = bt_message_event_create_with_packet_and_default_clock_snapshot(
            iterator_.raw(), classes_->events[event_class], packet_->raw(),
            static_cast<std::uint64_t>(time_));
        auto message = Shared<Message>::adopt(raw);
        fill(MutableField{bt_event_borrow_payload_field(bt_message_event_borrow_event(raw))});
        iterator_.send(std::move(message));
        if (--room_in_packet_ == 0) {
            close_packet();
        }
    }

    void begin();
    bool has_begun() const { return has_begun_; }
    /// No later message of the stream gets an earlier time.
    void advance_to(std::int64_t time) { time_ = std::max(time_, time); }
    void open_packet(std::int64_t time);
    /// Lets sinks that work by whole packets write what they have.
    void close_packet();
    /// Promises that the iterator has no event before `time`.
    void inactivity(std::int64_t time);
    /// Sends messages that say nothing but the time, and that every filter passes on.
    void empty_packets(std::int64_t time, int count);
    void end();
    /// Starts the same stream again.
    void rewind();

private:
    struct Classes {
        explicit Classes(bt_self_component* component);

        Owned<bt_trace_class> trace;
        Owned<bt_clock_class> clock;
        Owned<bt_stream_class> stream;
        /// The stream class owns them.
        std::vector<const bt_event_class*> events;
    };

    bt_self_component* component() const;

    Iterator& iterator_;
    std::uint64_t mip_version_;
    std::shared_ptr<Classes> classes_;
    std::size_t declared_count_ = 0;
    Owned<bt_trace> trace_;
    Owned<bt_stream> stream_;
    Owned<bt_packet> packet_;

    bool has_begun_ = false;
    std::size_t room_in_packet_ = 0;
    std::int64_t time_ = 0;
};

} // namespace babelcall::bt2
