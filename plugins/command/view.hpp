#pragma once

#include <string>
#include <vector>

#include "bt2/plugin_set.hpp"

namespace babelcall::command {

/// A sink, with the components that may come before it.
struct View {
    std::string name;
    const bt2::LoadedClass* sink;
    const bt2::LoadedClass* select;
    std::vector<const bt2::LoadedClass*> sources;

    /// The sink's parameter of this name, or else select's, or else a source's. Null if there is
    /// none, or if the command sets it by itself.
    const bt2::ParamSpec* find_flag(std::string_view flag) const;
    bool is_diff() const { return name == "diff"; }
    /// Whether it writes text that a person would read on a terminal.
    bool is_text() const;
};

std::vector<View> views_of(const bt2::PluginSet& plugins);

} // namespace babelcall::command
