#include "bt2/field_class_builder.hpp"

#include "bt2/version.hpp"

namespace babelcall::bt2 {

NewFieldClass FieldClassBuilder::integer(bool is_signed, unsigned bits) const
{
    auto type =
        NewFieldClass::adopt(is_signed ? bt_field_class_integer_signed_create(trace_class_)
                                       : bt_field_class_integer_unsigned_create(trace_class_));
    bt_field_class_integer_set_field_value_range(type->raw(), bits);
    return type;
}

NewFieldClass FieldClassBuilder::enumeration(unsigned bits,
                                             std::span<const char* const> labels) const
{
    auto type = NewFieldClass::adopt(bt_field_class_enumeration_unsigned_create(trace_class_));
    bt_field_class_integer_set_field_value_range(type->raw(), bits);
    for (std::uint64_t value = 0; value < labels.size(); ++value) {
        const auto ranges =
            Owned<bt_integer_range_set_unsigned>::adopt(bt_integer_range_set_unsigned_create());
        check(bt_integer_range_set_unsigned_add_range(ranges->raw(), value, value));
        check(bt_field_class_enumeration_unsigned_add_mapping(type->raw(), labels[value],
                                                              ranges->raw()));
    }
    return type;
}

NewFieldClass FieldClassBuilder::string() const
{
    return NewFieldClass::adopt(bt_field_class_string_create(trace_class_));
}

NewFieldClass FieldClassBuilder::dynamic_array(const NewFieldClass& element) const
{
#if BABELCALL_BT2_HAS_MIP_1
    if (mip_version_ >= 1) {
        return NewFieldClass::adopt(
            bt_field_class_array_dynamic_without_length_field_location_create(trace_class_,
                                                                              element->raw()));
    }
#endif
    return NewFieldClass::adopt(
        bt_field_class_array_dynamic_create(trace_class_, element->raw(), nullptr));
}

NewFieldClass FieldClassBuilder::structure() const
{
    return NewFieldClass::adopt(bt_field_class_structure_create(trace_class_));
}

void FieldClassBuilder::append(const NewFieldClass& structure, const char* name,
                               const NewFieldClass& type)
{
    check(bt_field_class_structure_append_member(structure->raw(), name, type->raw()));
}

} // namespace babelcall::bt2
