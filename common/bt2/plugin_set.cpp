#include "bt2/plugin_set.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace babelcall::bt2 {
namespace {

/// Null if the class has no answer.
Shared<Value> ask(const bt_component_class* type, std::string_view object, const bt_value* params)
{
    const std::unique_ptr<bt_query_executor, void (*)(const bt_query_executor*)> query{
        created(bt_query_executor_create(type, std::string{object}.c_str(), params)),
        &bt_query_executor_put_ref};
    const bt_value* result = nullptr;
    if (bt_query_executor_query(query.get(), &result) != BT_QUERY_EXECUTOR_QUERY_STATUS_OK) {
        bt_current_thread_clear_error();
        return {};
    }
    return Shared<Value>::adopt(result);
}

} // namespace

Shared<ValueBuilder> list_parameters(ParamSpecs specs)
{
    Shared<ValueBuilder> table = ValueBuilder::new_array();
    for (const ParamSpec& spec : specs) {
        const ValueBuilder row = table->append_map();
        row.set_string("name", std::string{spec.name});
        row.set_integer("type", static_cast<std::int64_t>(spec.type));
        row.set_string("help", std::string{spec.help});
        row.set_string("choices", std::string{spec.choices});
        row.set_integer("required", spec.required ? 1 : 0);
    }
    return table;
}

const ParamSpec* LoadedClass::find_param(std::string_view param) const
{
    const auto found = std::ranges::find(params, param, &ParamSpec::name);
    return found == params.end() ? nullptr : &*found;
}

double LoadedClass::weight_of(const std::string& file) const
{
    const auto input = ValueBuilder::new_map();
    input->set_string("input", file);
    input->set_string("type", "file");
    const Shared<Value> answer = ask(raw, "babeltrace.support-info", input->raw());
    return (*answer)["weight"].real().value_or(0);
}

PluginSet::PluginSet(const std::vector<std::filesystem::path>& files)
{
    for (const std::filesystem::path& file : files) {
        const bt_plugin_set* found = nullptr;
        if (bt_plugin_find_all_from_file(file.c_str(), BT_TRUE, &found) !=
            BT_PLUGIN_FIND_ALL_FROM_FILE_STATUS_OK) {
            bt_current_thread_clear_error();
            throw base::Error{"Cannot load the plugin `{}`", file.native()};
        }
        plugins_.emplace_back(found, &bt_plugin_set_put_ref);
        const bt_plugin* const plugin = bt_plugin_set_borrow_plugin_by_index_const(found, 0);
        const auto add_all = [&](std::string_view kind, auto count, auto borrow) {
            for (std::uint64_t i = 0; i < count(plugin); ++i) {
                add(fmt::format("{}.{}.", kind, bt_plugin_get_name(plugin)),
                    reinterpret_cast<const bt_component_class*>(borrow(plugin, i)));
            }
        };
        add_all("source", bt_plugin_get_source_component_class_count,
                bt_plugin_borrow_source_component_class_by_index_const);
        add_all("filter", bt_plugin_get_filter_component_class_count,
                bt_plugin_borrow_filter_component_class_by_index_const);
        add_all("sink", bt_plugin_get_sink_component_class_count,
                bt_plugin_borrow_sink_component_class_by_index_const);
    }
}

void PluginSet::add(const std::string& prefix, const bt_component_class* type)
{
    LoadedClass added{prefix + bt_component_class_get_name(type),
                      bt_component_class_get_description(type),
                      {},
                      type};
    const Value table = *tables_.emplace_back(ask(type, parameters_query, nullptr));
    if (!table) {
        throw base::Error{"The plugin of `{}` is of another version", added.name};
    }
    for (const Value row : table.elements()) {
        added.params.push_back({row["name"].string().value_or(""),
                                static_cast<ParamType>(row["type"].integer().value_or(0)),
                                row["help"].string().value_or(""),
                                row["choices"].string().value_or(""),
                                row["required"].integer() == 1});
    }
    classes_.push_back(std::move(added));
}

} // namespace babelcall::bt2
