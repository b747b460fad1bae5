#include "bt2/field_link.hpp"

namespace babelcall::bt2 {
namespace {

const bt_field_path* path_of(FieldClass type)
{
    const bt_field_class* const raw = type.raw();
    const auto is = [&](bt_field_class_type other) {
        return bt_field_class_type_is(bt_field_class_get_type(raw), other) != 0;
    };
    if (is(BT_FIELD_CLASS_TYPE_DYNAMIC_ARRAY_WITH_LENGTH_FIELD)) {
        return bt_field_class_array_dynamic_with_length_field_borrow_length_field_path_const(raw);
    }
    if (is(BT_FIELD_CLASS_TYPE_VARIANT_WITH_SELECTOR_FIELD)) {
        return bt_field_class_variant_with_selector_field_borrow_selector_field_path_const(raw);
    }
    if (is(BT_FIELD_CLASS_TYPE_OPTION_WITH_SELECTOR_FIELD)) {
        return bt_field_class_option_with_selector_field_borrow_selector_field_path_const(raw);
    }
    return nullptr;
}

std::vector<FieldClass> follow(const bt_field_path* path, const ScopeRoots& roots)
{
    if (!path) {
        return {};
    }
    FieldClass type = roots.at(bt_field_path_get_root_scope(path));
    for (std::uint64_t i = 0; type && i < bt_field_path_get_item_count(path); ++i) {
        const bt_field_path_item* const item = bt_field_path_borrow_item_by_index_const(path, i);
        if (type.is_array()) {
            type = type.element();
        } else if (type.is_option()) {
            type = type.content();
        } else {
            const std::uint64_t index = bt_field_path_item_index_get_index(item);
            type = (type.is_variant() ? type.option(index) : type.member(index)).type;
        }
    }
    return type ? std::vector{type} : std::vector<FieldClass>{};
}

} // namespace

std::vector<FieldClass> linked_fields(FieldClass type, const ScopeRoots& roots)
{
    return follow(path_of(type), roots);
}

} // namespace babelcall::bt2
