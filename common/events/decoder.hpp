#pragma once

#include <functional>

#include "bt2/message.hpp"
#include "events/payload_reader.hpp"
#include "model/record_handler.hpp"

namespace babelcall::events {

/// Turns one event into records.
using Decode = std::function<void(model::Origin& origin, std::int64_t time, bt2::Event event)>;

/// Knows one family of event classes. A new kind of input is a new one of these.
class Decoder {
public:
    virtual ~Decoder() = default;

    /// Called once for each trace, before its first event: adds what its environment says.
    virtual void describe(bt2::Trace, model::Origin&) {}
    /// Called once for each event class. Empty if the class is not of this family.
    virtual Decode bind(bt2::EventClass type, bt2::StreamClass stream_type) = 0;
};

/// Sets `decode` if the class is that of the record's Schema. `receive` takes the origin, the time
/// and the record; `read_array` is as for `read_members`.
template <typename Record, typename Receive, typename ReadArray = std::nullptr_t>
void bind_schema(Decode& decode, bt2::EventClass type, Receive receive, ReadArray read_array = {})
{
    using Table = Schema<Record>;
    if (type.name() == Table::name) {
        decode = [slots = bind_members(Table::name, type.payload(), Table::members), receive,
                  read_array](model::Origin& origin, std::int64_t time, bt2::Event event) {
            receive(origin, time,
                    read_members<Record>(Table::members, slots, event.payload(), read_array));
        };
    }
}

/// A `receive` that passes the record to one method of a handler.
template <auto Method>
auto pass_to(model::RecordHandler& handler)
{
    return [&handler](const model::Origin& origin, std::int64_t time, const auto& record) {
        (handler.*Method)({origin, time}, record);
    };
}

} // namespace babelcall::events
