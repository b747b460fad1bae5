#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bt2/shared.hpp"

namespace babelcall::bt2 {

/// A parameter, a query's argument or an environment entry. An absent value is a null handle.
class Value : public Handle<const bt_value> {
public:
    using Handle::Handle;

    bool is_array() const { return raw() && bt_value_is_array(raw()); }
    bool is_map() const { return raw() && bt_value_is_map(raw()); }

    std::optional<bool> boolean() const;
    /// Empty for an unsigned value that does not fit.
    std::optional<std::int64_t> integer() const;
    std::optional<double> real() const;
    std::optional<std::string_view> string() const;

    std::vector<Value> elements() const;
    std::vector<std::string> keys() const;
    Value operator[](const std::string& key) const;
};

/// Fills a map or an array, such as a query's result.
class ValueBuilder : public Handle<bt_value> {
public:
    using Handle::Handle;

    static Shared<ValueBuilder> new_map();
    static Shared<ValueBuilder> new_array();

    void set_integer(const char* key, std::int64_t value) const;
    void set_real(const char* key, double value) const;
    void set_string(const char* key, const std::string& value) const;
    ValueBuilder add_map(const char* key) const;
    ValueBuilder add_array(const char* key) const;
    ValueBuilder append_map() const;
};

} // namespace babelcall::bt2
