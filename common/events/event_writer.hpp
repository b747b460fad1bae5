#pragma once

#include <climits>
#include <type_traits>
#include <variant>

#include "bt2/stream_writer.hpp"
#include "events/schemas.hpp"

// Records to messages, by the tables in events/schemas.hpp.
namespace babelcall::events {

template <typename Members>
bt2::NewFieldClass structure_class(const bt2::FieldClassBuilder& make, const Members& members,
                                   FrameForm form);

template <typename T>
bt2::NewFieldClass field_class(const bt2::FieldClassBuilder& make, FrameForm form)
{
    if constexpr (std::is_same_v<T, std::string_view>) {
        return make.string();
    } else if constexpr (std::is_enum_v<T>) {
        return make.enumeration(sizeof(T) * CHAR_BIT, labels(T{}));
    } else if constexpr (std::is_integral_v<T>) {
        return make.integer(std::is_signed_v<T>, sizeof(T) * CHAR_BIT);
    } else if constexpr (std::is_same_v<T, const model::Frame*>) {
        return form == FrameForm::Ids
                   ? field_class<decltype(model::Frame::id)>(make, form)
                   : structure_class(make, Schema<model::Frame>::inline_members, form);
    } else {
        return make.dynamic_array(field_class<typename T::value_type>(make, form));
    }
}

template <typename Members>
bt2::NewFieldClass structure_class(const bt2::FieldClassBuilder& make, const Members& members,
                                   FrameForm form)
{
    auto structure = make.structure();
    for_each_member(members, [&]<typename R, typename T>(std::size_t, const Member<R, T>& member) {
        bt2::FieldClassBuilder::append(structure, member.name, field_class<T>(make, form));
    });
    return structure;
}

template <typename Record, typename Members>
void fill_structure(bt2::MutableField structure, const Record& record, const Members& members,
                    FrameForm form);

template <typename T>
void fill_field(bt2::MutableField field, const T& value, FrameForm form)
{
    if constexpr (std::is_same_v<T, std::string_view>) {
        field.set_string(value);
    } else if constexpr (std::is_signed_v<T>) {
        field.set_signed(value);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        field.set_unsigned(static_cast<std::uint64_t>(value));
    } else if constexpr (std::is_same_v<T, const model::Frame*>) {
        if (form == FrameForm::Ids) {
            field.set_unsigned(value->id);
        } else {
            fill_structure(field, *value, Schema<model::Frame>::inline_members, form);
        }
    } else {
        field.set_length(value.size());
        for (std::size_t i = 0; i < value.size(); ++i) {
            fill_field(field.element(i), value[i], form);
        }
    }
}

template <typename Record, typename Members>
void fill_structure(bt2::MutableField structure, const Record& record, const Members& members,
                    FrameForm form)
{
    for_each_member(members, [&](std::size_t index, const auto& member) {
        fill_field(structure.member(index), record.*member.pointer, form);
    });
}

template <typename Record>
void declare_event(bt2::StreamWriter& stream, FrameForm form)
{
    stream.add_event_class(Schema<Record>::name,
                           structure_class(stream.field_classes(), Schema<Record>::members, form));
}

/// Declares a class for each kind of record, numbered as the variant numbers them.
template <typename... Records>
void declare_events(bt2::StreamWriter& stream, std::type_identity<std::variant<Records...>>,
                    FrameForm form = FrameForm::Inline)
{
    (declare_event<Records>(stream, form), ...);
}

template <typename Record>
void send_event(bt2::StreamWriter& stream, std::size_t event_class, std::int64_t time,
                const Record& record, FrameForm form)
{
    stream.event(event_class, time, [&](bt2::MutableField payload) {
        fill_structure(payload, record, Schema<Record>::members, form);
    });
}

template <typename... Records>
void send_event(bt2::StreamWriter& stream, std::int64_t time,
                const std::variant<Records...>& record, FrameForm form = FrameForm::Inline)
{
    std::visit([&](const auto& one) { send_event(stream, record.index(), time, one, form); },
               record);
}

} // namespace babelcall::events
