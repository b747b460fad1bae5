#include "bt2/field_link.hpp"

#include "bt2/version.hpp"

namespace babelcall::bt2 {
namespace {

bool is(const bt_field_class* raw, bt_field_class_type type)
{
    return bt_field_class_type_is(bt_field_class_get_type(raw), type) != 0;
}

const bt_field_path* path_of(FieldClass type)
{
    const bt_field_class* const raw = type.raw();
    if (is(raw, BT_FIELD_CLASS_TYPE_DYNAMIC_ARRAY_WITH_LENGTH_FIELD)) {
        return bt_field_class_array_dynamic_with_length_field_borrow_length_field_path_const(raw);
    }
    if (is(raw, BT_FIELD_CLASS_TYPE_VARIANT_WITH_SELECTOR_FIELD)) {
        return bt_field_class_variant_with_selector_field_borrow_selector_field_path_const(raw);
    }
    if (is(raw, BT_FIELD_CLASS_TYPE_OPTION_WITH_SELECTOR_FIELD)) {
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

#if BABELCALL_BT2_HAS_MIP_1

const bt_field_location* location_of(FieldClass type)
{
    const bt_field_class* const raw = type.raw();
    if (is(raw, BT_FIELD_CLASS_TYPE_DYNAMIC_ARRAY_WITH_LENGTH_FIELD)) {
        return bt_field_class_array_dynamic_with_length_field_borrow_length_field_location_const(
            raw);
    }
    if (is(raw, BT_FIELD_CLASS_TYPE_DYNAMIC_BLOB_WITH_LENGTH_FIELD)) {
        return bt_field_class_blob_dynamic_with_length_field_borrow_length_field_location_const(
            raw);
    }
    if (is(raw, BT_FIELD_CLASS_TYPE_VARIANT_WITH_SELECTOR_FIELD)) {
        return bt_field_class_variant_with_selector_field_borrow_selector_field_location_const(raw);
    }
    if (is(raw, BT_FIELD_CLASS_TYPE_OPTION_WITH_SELECTOR_FIELD)) {
        return bt_field_class_option_with_selector_field_borrow_selector_field_location_const(raw);
    }
    return nullptr;
}

/// A location names only the members of structures, and passes through whatever else is on the way.
void follow(const bt_field_location* location, std::uint64_t step, FieldClass type,
            std::vector<FieldClass>& found)
{
    if (type.is_array()) {
        follow(location, step, type.element(), found);
    } else if (type.is_option()) {
        follow(location, step, type.content(), found);
    } else if (type.is_variant()) {
        for (std::uint64_t index = 0; index < type.option_count(); ++index) {
            follow(location, step, type.option(index).type, found);
        }
    } else if (step == bt_field_location_get_item_count(location)) {
        found.push_back(type);
    } else if (type.is_structure()) {
        if (const auto index =
                type.member_index(bt_field_location_get_item_by_index(location, step))) {
            follow(location, step + 1, type.member(*index).type, found);
        }
    }
}

std::vector<FieldClass> follow(const bt_field_location* location, const ScopeRoots& roots)
{
    std::vector<FieldClass> found;
    if (location) {
        if (const FieldClass root = roots.at(bt_field_location_get_root_scope(location))) {
            follow(location, 0, root, found);
        }
    }
    return found;
}

#endif

} // namespace

std::vector<FieldClass> linked_fields(FieldClass type, const ScopeRoots& roots)
{
#if BABELCALL_BT2_HAS_MIP_1
    if (bt_field_class_get_graph_mip_version(type.raw()) >= 1) {
        return follow(location_of(type), roots);
    }
#endif
    return follow(path_of(type), roots);
}

} // namespace babelcall::bt2
