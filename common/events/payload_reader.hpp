#pragma once

#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "base/error.hpp"
#include "bt2/field.hpp"
#include "events/schemas.hpp"

namespace babelcall::events {

/// Where one member of a record is in a payload, and how to read it. Fields are found by name,
/// since tracers and CTF writers add their own.
struct Slot {
    enum class Kind : std::uint8_t { Absent, Signed, Unsigned, Boolean, String, Structure };

    Kind kind = Kind::Absent;
    /// If so, `kind` is that of the elements.
    bool is_array = false;
    std::uint64_t index = 0;
    /// For frames in the inline form.
    std::vector<Slot> members;

    bool is_integer() const
    {
        return kind == Kind::Signed || kind == Kind::Unsigned || kind == Kind::Boolean;
    }

    std::uint64_t integer(bt2::Field field) const
    {
        return kind == Kind::Unsigned ? field.unsigned_integer()
               : kind == Kind::Signed ? static_cast<std::uint64_t>(field.signed_integer())
                                      : field.boolean();
    }
};

Slot find_slot(bt2::FieldClass structure, std::string_view name);

template <typename T>
bool slot_holds(const Slot& slot)
{
    if constexpr (std::is_same_v<T, std::string_view>) {
        return !slot.is_array && slot.kind == Slot::Kind::String;
    } else if constexpr (std::is_same_v<T, std::span<const std::string_view>>) {
        return slot.is_array && slot.kind == Slot::Kind::String;
    } else if constexpr (std::is_same_v<T, std::span<const std::uint64_t>>) {
        return slot.is_array && slot.is_integer();
    } else if constexpr (std::is_same_v<T, model::Frames>) {
        return slot.is_array && (slot.is_integer() || slot.kind == Slot::Kind::Structure);
    } else {
        return !slot.is_array && slot.is_integer();
    }
}

/// Finds the slot of each member, once per event class.
template <typename Members>
std::vector<Slot> bind_members(const char* event, bt2::FieldClass structure, const Members& members)
{
    std::vector<Slot> slots;
    for_each_member(members, [&]<typename R, typename T>(std::size_t, const Member<R, T>& member) {
        Slot slot = find_slot(structure, member.name);
        if (!slot_holds<T>(slot)) {
            if (member.required) {
                throw base::Error{"Field `{}` of `{}` events is missing or has the wrong type",
                                  member.name, event};
            }
            slot = {};
        }
        if constexpr (std::is_same_v<T, model::Frames>) {
            if (slot.kind == Slot::Kind::Structure) {
                slot.members = bind_members(event, structure.member(slot.index).type.element(),
                                            Schema<model::Frame>::inline_members);
            }
        }
        slots.push_back(std::move(slot));
    });
    return slots;
}

/// Fills a record. Arrays need storage, so `read_array(record, member, slot, field)` does them.
template <typename Record, typename Members, typename ReadArray>
Record read_members(const Members& members, const std::vector<Slot>& slots, bt2::Field structure,
                    ReadArray&& read_array)
{
    Record record;
    for_each_member(members, [&]<typename T>(std::size_t index, const Member<Record, T>& member) {
        const Slot& slot = slots[index];
        if (slot.kind == Slot::Kind::Absent) {
            return;
        }
        const bt2::Field field = structure.member(slot.index);
        T& value = record.*member.pointer;
        if constexpr (std::is_same_v<T, std::string_view>) {
            value = field.string();
        } else if constexpr (std::is_enum_v<T>) {
            const std::uint64_t number = slot.integer(field);
            if (number >= labels(T{}).size()) {
                throw base::Error{"Field `{}` of a `{}` event has the unknown value {}",
                                  member.name, Schema<Record>::name, number};
            }
            value = static_cast<T>(number);
        } else if constexpr (std::is_integral_v<T>) {
            value = static_cast<T>(slot.integer(field));
        } else {
            read_array(record, value, slot, field);
        }
    });
    return record;
}

} // namespace babelcall::events
