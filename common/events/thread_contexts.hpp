#pragma once

#include <cstdint>
#include <string>
#include <tuple>

#include <absl/container/node_hash_map.h>

#include "bt2/message.hpp"
#include "events/payload_reader.hpp"
#include "model/record_handler.hpp"

namespace babelcall::events {

/// An integer field that events may lack, and that is then 0.
struct IntegerSlot {
    IntegerSlot() = default;
    IntegerSlot(bt2::FieldClass structure, std::string_view name);

    explicit operator bool() const { return slot.is_integer(); }
    std::uint64_t operator()(bt2::Field structure) const
    {
        return *this ? slot.integer(structure.member(slot.index)) : 0;
    }

    Slot slot;
};

/// The same for a string.
struct StringSlot {
    StringSlot() = default;
    StringSlot(bt2::FieldClass structure, std::string_view name);

    explicit operator bool() const { return slot.kind == Slot::Kind::String; }
    std::string_view operator()(bt2::Field structure) const
    {
        return *this ? structure.member(slot.index).string() : "";
    }

    Slot slot;
};

/// The contexts with which LTTng says whose an event is. A user must ask for each.
struct ThreadSlots {
    ThreadSlots() = default;
    explicit ThreadSlots(bt2::StreamClass type)
        : pid{type.common_context(), "vpid"}, tid{type.common_context(), "vtid"},
          name{type.common_context(), "procname"}
    {}

    IntegerSlot pid;
    IntegerSlot tid;
    StringSlot name;
};

/// Finds the thread of an LTTng event, and tells a handler of its name whenever that changes.
class ThreadContexts {
public:
    struct Thread {
        /// 0 if unknown.
        std::uint64_t pid = 0;
        std::uint64_t tid = 0;
        /// `pid.tid`, as the provider spells it.
        std::string token;
        std::string name;
    };

    explicit ThreadContexts(model::RecordHandler& handler) : handler_{handler} {}

    /// The result lasts until the next call.
    const Thread& thread_of(const model::Stamp& stamp, const ThreadSlots& slots, bt2::Event event);

private:
    using Key = std::tuple<std::uint32_t, std::uint64_t, std::uint64_t>;

    model::RecordHandler& handler_;
    absl::node_hash_map<Key, Thread> threads_;
    std::pair<Key, Thread*> latest_;
};

} // namespace babelcall::events
