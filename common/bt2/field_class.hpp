#pragma once

#include <cstdint>
#include <optional>

#include "bt2/api.hpp"

namespace babelcall::bt2 {

/// The type of a field.
class FieldClass : public Handle<const bt_field_class> {
public:
    using Handle::Handle;

    struct Member;

    bool is_boolean() const { return is(BT_FIELD_CLASS_TYPE_BOOL); }
    /// Enumerations are integers too.
    bool is_signed() const { return is(BT_FIELD_CLASS_TYPE_SIGNED_INTEGER); }
    bool is_unsigned() const { return is(BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER); }
    bool is_string() const { return is(BT_FIELD_CLASS_TYPE_STRING); }
    bool is_structure() const { return is(BT_FIELD_CLASS_TYPE_STRUCTURE); }
    bool is_array() const { return is(BT_FIELD_CLASS_TYPE_ARRAY); }

    std::uint64_t member_count() const { return bt_field_class_structure_get_member_count(raw()); }
    Member member(std::uint64_t index) const;
    std::optional<std::uint64_t> member_index(std::string_view name) const;

    FieldClass element() const
    {
        return FieldClass{bt_field_class_array_borrow_element_field_class_const(raw())};
    }

private:
    bool is(bt_field_class_type type) const
    {
        return bt_field_class_type_is(bt_field_class_get_type(raw()), type) != 0;
    }
};

struct FieldClass::Member {
    std::string_view name;
    FieldClass type;
};

inline FieldClass::Member FieldClass::member(std::uint64_t index) const
{
    const auto* const found = bt_field_class_structure_borrow_member_by_index_const(raw(), index);
    return {bt_field_class_structure_member_get_name(found),
            FieldClass{bt_field_class_structure_member_borrow_field_class_const(found)}};
}

inline std::optional<std::uint64_t> FieldClass::member_index(std::string_view name) const
{
    for (std::uint64_t index = 0; index < member_count(); ++index) {
        if (member(index).name == name) {
            return index;
        }
    }
    return {};
}

} // namespace babelcall::bt2
