#pragma once

#include <cstdint>
#include <string_view>

#include "bt2/field_class.hpp"
#include "bt2/version.hpp"

namespace babelcall::bt2 {

/// A field to read. Each accessor is valid only for the matching type.
class Field : public Handle<const bt_field> {
public:
    using Handle::Handle;

    FieldClass type() const { return FieldClass{bt_field_borrow_class_const(raw())}; }

    bool boolean() const { return bt_field_bool_get_value(raw()) != 0; }
    std::int64_t signed_integer() const { return bt_field_integer_signed_get_value(raw()); }
    std::uint64_t unsigned_integer() const { return bt_field_integer_unsigned_get_value(raw()); }
    std::uint64_t bit_array() const { return bt_field_bit_array_get_value_as_integer(raw()); }
    float single_real() const { return bt_field_real_single_precision_get_value(raw()); }
    double double_real() const { return bt_field_real_double_precision_get_value(raw()); }

    std::string_view blob() const
    {
#if BABELCALL_BT2_HAS_MIP_1
        return {reinterpret_cast<const char*>(bt_field_blob_get_data_const(raw())),
                static_cast<std::size_t>(bt_field_blob_get_length(raw()))};
#else
        return {};
#endif
    }

    std::string_view string() const
    {
        // Before 2.0.5, an empty string read from CTF still points to an earlier event's text.
        return {bt_field_string_get_value(raw()),
                static_cast<std::size_t>(bt_field_string_get_length(raw()))};
    }

    Field member(std::uint64_t index) const
    {
        return Field{bt_field_structure_borrow_member_field_by_index_const(raw(), index)};
    }

    std::uint64_t length() const
    {
        return bt_field_array_get_length(raw());
    }
    Field element(std::uint64_t index) const
    {
        return Field{bt_field_array_borrow_element_field_by_index_const(raw(), index)};
    }

    /// A null handle if the option holds nothing.
    Field content() const
    {
        return Field{bt_field_option_borrow_field_const(raw())};
    }

    std::uint64_t selected_index() const
    {
        return bt_field_variant_get_selected_option_index(raw());
    }
    Field selected() const
    {
        return Field{bt_field_variant_borrow_selected_option_field_const(raw())};
    }
};

/// A field to fill.
class MutableField : public Handle<bt_field> {
public:
    using Handle::Handle;

    void set_signed(std::int64_t value) const { bt_field_integer_signed_set_value(raw(), value); }
    void set_unsigned(std::uint64_t value) const
    {
        bt_field_integer_unsigned_set_value(raw(), value);
    }

    /// The text must hold no NUL.
    void set_string(std::string_view text) const
    {
        // Append even an empty text: before 2.0.5, clearing writes no terminator.
        bt_field_string_clear(raw());
        check(bt_field_string_append_with_length(raw(), text.empty() ? "" : text.data(),
                                                 text.size()));
    }

    MutableField member(std::uint64_t index) const
    {
        return MutableField{bt_field_structure_borrow_member_field_by_index(raw(), index)};
    }

    void set_length(std::uint64_t length) const
    {
        check(bt_field_array_dynamic_set_length(raw(), length));
    }
    MutableField element(std::uint64_t index) const
    {
        return MutableField{bt_field_array_borrow_element_field_by_index(raw(), index)};
    }
};

} // namespace babelcall::bt2
