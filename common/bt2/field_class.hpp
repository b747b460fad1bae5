#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bt2/api.hpp"

namespace babelcall::bt2 {

/// Both bounds are included. Signed ones are in two's complement.
struct Range {
    std::uint64_t lower;
    std::uint64_t upper;

    bool operator==(const Range&) const = default;
};

struct Mapping {
    std::string_view label;
    std::vector<Range> ranges;
};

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
    bool is_enumeration() const { return is(BT_FIELD_CLASS_TYPE_ENUMERATION); }
    bool is_bit_array() const { return is(BT_FIELD_CLASS_TYPE_BIT_ARRAY); }
    bool is_float() const { return is(BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL); }
    bool is_double() const { return is(BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL); }
    bool is_option() const { return is(BT_FIELD_CLASS_TYPE_OPTION); }
    bool is_variant() const { return is(BT_FIELD_CLASS_TYPE_VARIANT); }
    /// Only Babeltrace 2.1 and later have these.
    bool is_blob() const;

    /// Of an integer or a bit array.
    std::uint64_t bits() const
    {
        return is_bit_array() ? bt_field_class_bit_array_get_length(raw())
                              : bt_field_class_integer_get_field_value_range(raw());
    }
    unsigned display_base() const
    {
        return bt_field_class_integer_get_preferred_display_base(raw());
    }
    /// Empty for an integer that is no enumeration.
    std::vector<Mapping> mappings() const;
    /// Of a bit array. The ranges are of bit indexes.
    std::vector<Mapping> flags() const;

    std::uint64_t member_count() const { return bt_field_class_structure_get_member_count(raw()); }
    Member member(std::uint64_t index) const;
    std::optional<std::uint64_t> member_index(std::string_view name) const;

    FieldClass element() const
    {
        return FieldClass{bt_field_class_array_borrow_element_field_class_const(raw())};
    }
    /// Of an array or a BLOB; empty if it is dynamic.
    std::optional<std::uint64_t> static_length() const;

    /// What an option may hold.
    FieldClass content() const
    {
        return FieldClass{bt_field_class_option_borrow_field_class_const(raw())};
    }

    std::uint64_t option_count() const { return bt_field_class_variant_get_option_count(raw()); }
    Member option(std::uint64_t index) const;
    /// The values of a variant's selector that choose this option.
    std::vector<Range> option_ranges(std::uint64_t index) const;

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
