#include "bt2/field_class.hpp"

#include "bt2/version.hpp"

namespace babelcall::bt2 {
namespace {

std::vector<Range> ranges_of(const bt_integer_range_set_unsigned* set)
{
    std::vector<Range> ranges(bt_integer_range_set_get_range_count(
        bt_integer_range_set_unsigned_as_range_set_const(set)));
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        const auto* const range = bt_integer_range_set_unsigned_borrow_range_by_index_const(set, i);
        ranges[i] = {bt_integer_range_unsigned_get_lower(range),
                     bt_integer_range_unsigned_get_upper(range)};
    }
    return ranges;
}

std::vector<Range> ranges_of(const bt_integer_range_set_signed* set)
{
    std::vector<Range> ranges(
        bt_integer_range_set_get_range_count(bt_integer_range_set_signed_as_range_set_const(set)));
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        const auto* const range = bt_integer_range_set_signed_borrow_range_by_index_const(set, i);
        ranges[i] = {static_cast<std::uint64_t>(bt_integer_range_signed_get_lower(range)),
                     static_cast<std::uint64_t>(bt_integer_range_signed_get_upper(range))};
    }
    return ranges;
}

} // namespace

std::vector<Mapping> FieldClass::mappings() const
{
    std::vector<Mapping> mappings(
        is_enumeration() ? bt_field_class_enumeration_get_mapping_count(raw()) : 0);
    for (std::size_t i = 0; i < mappings.size(); ++i) {
        if (is_signed()) {
            const auto* const mapping =
                bt_field_class_enumeration_signed_borrow_mapping_by_index_const(raw(), i);
            mappings[i] = {
                bt_field_class_enumeration_mapping_get_label(
                    bt_field_class_enumeration_signed_mapping_as_mapping_const(mapping)),
                ranges_of(bt_field_class_enumeration_signed_mapping_borrow_ranges_const(mapping))};
        } else {
            const auto* const mapping =
                bt_field_class_enumeration_unsigned_borrow_mapping_by_index_const(raw(), i);
            mappings[i] = {
                bt_field_class_enumeration_mapping_get_label(
                    bt_field_class_enumeration_unsigned_mapping_as_mapping_const(mapping)),
                ranges_of(
                    bt_field_class_enumeration_unsigned_mapping_borrow_ranges_const(mapping))};
        }
    }
    return mappings;
}

std::vector<Mapping> FieldClass::flags() const
{
    std::vector<Mapping> flags;
#if BABELCALL_BT2_HAS_MIP_1
    const bool may_have_flags = bt_field_class_get_graph_mip_version(raw()) >= 1;
    flags.resize(may_have_flags ? bt_field_class_bit_array_get_flag_count(raw()) : 0);
    for (std::size_t i = 0; i < flags.size(); ++i) {
        const auto* const flag = bt_field_class_bit_array_borrow_flag_by_index_const(raw(), i);
        flags[i] = {bt_field_class_bit_array_flag_get_label(flag),
                    ranges_of(bt_field_class_bit_array_flag_borrow_index_ranges_const(flag))};
    }
#endif
    return flags;
}

bool FieldClass::is_blob() const
{
#if BABELCALL_BT2_HAS_MIP_1
    return is(BT_FIELD_CLASS_TYPE_BLOB);
#else
    return false;
#endif
}

std::optional<std::uint64_t> FieldClass::static_length() const
{
    if (is(BT_FIELD_CLASS_TYPE_STATIC_ARRAY)) {
        return bt_field_class_array_static_get_length(raw());
    }
#if BABELCALL_BT2_HAS_MIP_1
    if (is(BT_FIELD_CLASS_TYPE_STATIC_BLOB)) {
        return bt_field_class_blob_static_get_length(raw());
    }
#endif
    return {};
}

FieldClass::Member FieldClass::option(std::uint64_t index) const
{
    const auto* const found = bt_field_class_variant_borrow_option_by_index_const(raw(), index);
    return {or_empty(bt_field_class_variant_option_get_name(found)),
            FieldClass{bt_field_class_variant_option_borrow_field_class_const(found)}};
}

std::vector<Range> FieldClass::option_ranges(std::uint64_t index) const
{
    if (is(BT_FIELD_CLASS_TYPE_VARIANT_WITH_UNSIGNED_INTEGER_SELECTOR_FIELD)) {
        return ranges_of(
            bt_field_class_variant_with_selector_field_integer_unsigned_option_borrow_ranges_const(
                bt_field_class_variant_with_selector_field_integer_unsigned_borrow_option_by_index_const(
                    raw(), index)));
    }
    if (is(BT_FIELD_CLASS_TYPE_VARIANT_WITH_SIGNED_INTEGER_SELECTOR_FIELD)) {
        return ranges_of(
            bt_field_class_variant_with_selector_field_integer_signed_option_borrow_ranges_const(
                bt_field_class_variant_with_selector_field_integer_signed_borrow_option_by_index_const(
                    raw(), index)));
    }
    return {};
}

} // namespace babelcall::bt2
