#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "bt2/params.hpp"

// Our plugins, as a program sees them that runs babeltrace2.
namespace babelcall::bt2 {

/// Each of our component classes answers this query with `list_parameters`.
inline constexpr std::string_view parameters_query = "babelcall.parameters";
Shared<ValueBuilder> list_parameters(ParamSpecs specs);

/// One of our component classes. It lasts as long as its PluginSet.
struct LoadedClass {
    /// As in `sink.calls.report`.
    std::string name;
    std::string description;
    std::vector<ParamSpec> params;
    const bt_component_class* raw;

    /// Null if it has none of that name.
    const ParamSpec* find_param(std::string_view param) const;
    /// For a source: how sure it is that a regular file is of its format, from 0 to 1.
    double weight_of(const std::string& file) const;
};

class PluginSet {
public:
    /// Throws if a file is no plugin of ours.
    explicit PluginSet(const std::vector<std::filesystem::path>& files);

    const std::vector<LoadedClass>& classes() const { return classes_; }

private:
    void add(const std::string& prefix, const bt_component_class* type);

    std::vector<std::shared_ptr<const bt_plugin_set>> plugins_;
    /// They hold the texts of the parameters.
    std::vector<Shared<Value>> tables_;
    std::vector<LoadedClass> classes_;
};

} // namespace babelcall::bt2
