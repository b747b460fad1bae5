#include "view.hpp"

#include <algorithm>
#include <array>

namespace babelcall::command {

const bt2::ParamSpec* View::find_flag(std::string_view flag) const
{
    std::vector classes{sink, select};
    classes.insert(classes.end(), sources.begin(), sources.end());
    for (const bt2::LoadedClass* const each : classes) {
        if (const bt2::ParamSpec* const param = each->find_param(flag); param && flag != "inputs") {
            return param;
        }
    }
    return nullptr;
}

bool View::is_text() const
{
    constexpr std::array names{"collapsed", "diff", "graph", "list", "ouroboros", "report", "tree"};
    return std::ranges::find(names, name) != names.end();
}

std::vector<View> views_of(const bt2::PluginSet& plugins)
{
    View shared{};
    for (const bt2::LoadedClass& each : plugins.classes()) {
        if (each.name.starts_with("source.")) {
            shared.sources.push_back(&each);
        } else if (each.name == "filter.calls.select") {
            shared.select = &each;
        }
    }
    std::vector<View> views;
    for (const bt2::LoadedClass& each : plugins.classes()) {
        if (const std::string& name = each.name; name.starts_with("sink.")) {
            View& view = views.emplace_back(shared);
            view.sink = &each;
            // The sink of a file format goes by its plugin's name.
            const std::size_t first = name.find('.') + 1;
            const std::size_t last = name.rfind('.');
            view.name =
                name.ends_with(".file") ? name.substr(first, last - first) : name.substr(last + 1);
        }
    }
    std::ranges::sort(views, {}, &View::name);
    return views;
}

} // namespace babelcall::command
