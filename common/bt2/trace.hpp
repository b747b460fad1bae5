#pragma once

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
};

class Stream : public Handle<const bt_stream> {
public:
    using Handle::Handle;

    std::string_view name() const { return or_empty(bt_stream_get_name(raw())); }
    Trace trace() const { return Trace{bt_stream_borrow_trace_const(raw())}; }
};

class EventClass : public Handle<const bt_event_class> {
public:
    using Handle::Handle;

    std::string_view name() const { return or_empty(bt_event_class_get_name(raw())); }
    /// A null handle if events have no payload.
    FieldClass payload() const
    {
        return FieldClass{bt_event_class_borrow_payload_field_class_const(raw())};
    }
};

} // namespace babelcall::bt2
