#include "bt2/value.hpp"

#include <limits>

namespace babelcall::bt2 {

std::optional<bool> Value::boolean() const
{
    if (raw() && bt_value_is_bool(raw())) {
        return bt_value_bool_get(raw()) != 0;
    }
    return {};
}

std::optional<std::int64_t> Value::integer() const
{
    if (raw() && bt_value_is_signed_integer(raw())) {
        return bt_value_integer_signed_get(raw());
    }
    if (raw() && bt_value_is_unsigned_integer(raw())) {
        const std::uint64_t value = bt_value_integer_unsigned_get(raw());
        if (value <= std::numeric_limits<std::int64_t>::max()) {
            return static_cast<std::int64_t>(value);
        }
    }
    return {};
}

std::optional<double> Value::real() const
{
    if (raw() && bt_value_is_real(raw())) {
        return bt_value_real_get(raw());
    }
    return {};
}

std::optional<std::string_view> Value::string() const
{
    if (raw() && bt_value_is_string(raw())) {
        return bt_value_string_get(raw());
    }
    return {};
}

std::vector<Value> Value::elements() const
{
    std::vector<Value> result;
    for (std::uint64_t i = 0; is_array() && i < bt_value_array_get_length(raw()); ++i) {
        result.emplace_back(bt_value_array_borrow_element_by_index_const(raw(), i));
    }
    return result;
}

std::vector<std::string> Value::keys() const
{
    std::vector<std::string> result;
    const auto collect = [](const char* key, const bt_value*, void* found) noexcept {
        try {
            static_cast<std::vector<std::string>*>(found)->emplace_back(key);
            return BT_VALUE_MAP_FOREACH_ENTRY_CONST_FUNC_STATUS_OK;
        } catch (const std::bad_alloc&) {
            return BT_VALUE_MAP_FOREACH_ENTRY_CONST_FUNC_STATUS_MEMORY_ERROR;
        }
    };
    if (is_map()) {
        check(bt_value_map_foreach_entry_const(raw(), collect, &result));
    }
    return result;
}

Value Value::operator[](const std::string& key) const
{
    return Value{is_map() ? bt_value_map_borrow_entry_value_const(raw(), key.c_str()) : nullptr};
}

Shared<ValueBuilder> ValueBuilder::new_map()
{
    return Shared<ValueBuilder>::adopt(bt_value_map_create());
}

Shared<ValueBuilder> ValueBuilder::new_array()
{
    return Shared<ValueBuilder>::adopt(bt_value_array_create());
}

void ValueBuilder::set_integer(const char* key, std::int64_t value) const
{
    check(bt_value_map_insert_signed_integer_entry(raw(), key, value));
}

void ValueBuilder::set_real(const char* key, double value) const
{
    check(bt_value_map_insert_real_entry(raw(), key, value));
}

void ValueBuilder::set_string(const char* key, const std::string& value) const
{
    check(bt_value_map_insert_string_entry(raw(), key, value.c_str()));
}

ValueBuilder ValueBuilder::add_map(const char* key) const
{
    bt_value* added = nullptr;
    check(bt_value_map_insert_empty_map_entry(raw(), key, &added));
    return ValueBuilder{added};
}

ValueBuilder ValueBuilder::add_array(const char* key) const
{
    bt_value* added = nullptr;
    check(bt_value_map_insert_empty_array_entry(raw(), key, &added));
    return ValueBuilder{added};
}

ValueBuilder ValueBuilder::append_map() const
{
    bt_value* added = nullptr;
    check(bt_value_array_append_empty_map_element(raw(), &added));
    return ValueBuilder{added};
}

} // namespace babelcall::bt2
