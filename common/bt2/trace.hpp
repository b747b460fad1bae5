#pragma once

#include "bt2/clock.hpp"
#include "bt2/field_class.hpp"
#include "bt2/value.hpp"

namespace babelcall::bt2 {

class Trace : public Handle<const bt_trace> {
public:
    using Handle::Handle;

    std::string_view name() const { return or_empty(bt_trace_get_name(raw())); }
    Value environment(const char* key) const
    {
        return Value{bt_trace_borrow_environment_entry_value_by_name_const(raw(), key)};
    }

    std::uint64_t environment_size() const { return bt_trace_get_environment_entry_count(raw()); }
    std::pair<std::string_view, Value> environment_entry(std::uint64_t index) const
    {
        const char* key = nullptr;
        const bt_value* value = nullptr;
        bt_trace_borrow_environment_entry_by_index_const(raw(), index, &key, &value);
        return {key, Value{value}};
    }
};

class EventClass : public Handle<const bt_event_class> {
public:
    using Handle::Handle;

    std::string_view name() const { return or_empty(bt_event_class_get_name(raw())); }
    std::uint64_t id() const { return bt_event_class_get_id(raw()); }
    std::string_view model_uri() const { return or_empty(bt_event_class_get_emf_uri(raw())); }

    /// From 0 (emergency) to 14 (debug), as in LTTng.
    std::optional<int> log_level() const
    {
        bt_event_class_log_level level{};
        if (bt_event_class_get_log_level(raw(), &level) != BT_PROPERTY_AVAILABILITY_AVAILABLE) {
            return {};
        }
        return level;
    }

    /// A null handle if events have none.
    FieldClass specific_context() const
    {
        return FieldClass{bt_event_class_borrow_specific_context_field_class_const(raw())};
    }
    /// A null handle if events have no payload.
    FieldClass payload() const
    {
        return FieldClass{bt_event_class_borrow_payload_field_class_const(raw())};
    }
};

class StreamClass : public Handle<const bt_stream_class> {
public:
    using Handle::Handle;

    std::uint64_t id() const { return bt_stream_class_get_id(raw()); }
    bool can_discard_packets() const
    {
        return bt_stream_class_supports_discarded_packets(raw()) != 0;
    }

    // Each of these three is a null handle if streams have none.
    ClockClass clock() const
    {
        return ClockClass{bt_stream_class_borrow_default_clock_class_const(raw())};
    }
    FieldClass packet_context() const
    {
        return FieldClass{bt_stream_class_borrow_packet_context_field_class_const(raw())};
    }
    FieldClass common_context() const
    {
        return FieldClass{bt_stream_class_borrow_event_common_context_field_class_const(raw())};
    }

    /// More may be added while messages flow.
    std::uint64_t event_class_count() const { return bt_stream_class_get_event_class_count(raw()); }
    EventClass event_class(std::uint64_t index) const
    {
        return EventClass{bt_stream_class_borrow_event_class_by_index_const(raw(), index)};
    }
    bool declares(std::string_view event_name) const
    {
        for (std::uint64_t i = 0; i < event_class_count(); ++i) {
            if (event_class(i).name() == event_name) {
                return true;
            }
        }
        return false;
    }
};

class Stream : public Handle<const bt_stream> {
public:
    using Handle::Handle;

    std::string_view name() const { return or_empty(bt_stream_get_name(raw())); }
    std::uint64_t id() const { return bt_stream_get_id(raw()); }
    StreamClass type() const { return StreamClass{bt_stream_borrow_class_const(raw())}; }
    Trace trace() const { return Trace{bt_stream_borrow_trace_const(raw())}; }
};

} // namespace babelcall::bt2
