#include "analysis/unique_names.hpp"

#include <vector>

#include <fmt/core.h>

#include "analysis/display_names.hpp"

namespace babelcall::analysis {
namespace {

/// From the file's name to the whole path.
std::vector<std::string_view> path_ends(std::string_view path)
{
    constexpr std::size_t most_ends = 32;
    std::vector<std::string_view> ends;
    for (std::size_t cut = path.size(); cut-- > 0 && ends.size() < most_ends;) {
        if (path[cut] == '/' || path[cut] == '\\') {
            ends.push_back(path.substr(cut + 1));
        }
    }
    ends.push_back(path);
    return ends;
}

std::string joined(std::string_view name, std::string_view place)
{
    return place.empty() ? std::string{name} : fmt::format("{} ({})", name, place);
}

} // namespace

void UniqueNames::count_path_ends(const Function& function)
{
    for (const std::string_view end : path_ends(function.file)) {
        ++path_ends_[{entries_[function.index].name, end}];
    }
}

void UniqueNames::name_overloads(std::size_t first_new)
{
    // A view that streams comes here for each new function, and a template may have thousands.
    constexpr std::size_t most_remembered = 128;
    absl::flat_hash_map<std::string_view, std::vector<const Function*>> added;
    for (std::size_t index = first_new; index < entries_.size(); ++index) {
        if (const Function& function = catalog_.functions()[index]; !function.symbol.empty()) {
            added[function.qualified_name].push_back(&function);
        }
    }
    for (const auto& [qualified_name, functions] : added) {
        std::vector<names::Outline>& known = overloads_[qualified_name];
        const std::size_t earlier = known.size();
        for (const Function* const function : functions) {
            known.push_back(names::Outline::of_symbol(function->symbol));
        }
        std::vector<names::Outline> outlines = known;
        names::Outline::tell_apart(outlines);
        for (std::size_t i = 0; i < functions.size(); ++i) {
            entries_[functions[i]->index].name = outlines[earlier + i].text();
        }
        known.erase(known.begin(), known.end() - static_cast<std::ptrdiff_t>(
                                                     std::min(known.size(), most_remembered)));
    }
}

void UniqueNames::learn_new_functions()
{
    const std::size_t first_new = entries_.size();
    if (first_new == catalog_.functions().size()) {
        return;
    }
    while (entries_.size() < catalog_.functions().size()) {
        entries_.push_back({std::string{name_of(catalog_.functions()[entries_.size()])}});
    }
    name_overloads(first_new);
    for (std::size_t index = first_new; index < entries_.size(); ++index) {
        const Function& function = catalog_.functions()[index];
        const auto [bearer, is_first] = only_bearers_.try_emplace(entries_[index].name, &function);
        if (!is_first) {
            count_path_ends(function);
            if (const Function* const first = std::exchange(bearer->second, nullptr)) {
                count_path_ends(*first);
            }
        }
    }
}

std::string UniqueNames::choose_place(const Function& function)
{
    const std::string_view name = entries_[function.index].name;
    const std::vector<std::string_view> ends = path_ends(function.file);
    // Every Python package has these two, so only its folder means anything.
    auto end = ends.begin();
    end += ends.size() > 1 && (*end == "__init__.py" || *end == "__main__.py") ? 1 : 0;
    while (!only_bearers_[name] && end + 1 != ends.end() && path_ends_[{name, *end}] > 1) {
        ++end;
    }
    const std::string path{function.kind == FunctionKind::Kernel ? "kernel" : *end};
    std::string place = path;
    for (int tries = 1; !taken_.insert(joined(name, place)).second; ++tries) {
        place = fmt::format("{}{}{}", path, path.empty() ? "" : ", ", name_of(function.kind));
        place += tries > 1 ? fmt::format(" #{}", function.index + tries) : "";
    }
    return place;
}

std::string_view UniqueNames::distinct_name_of(const Function& function)
{
    learn_new_functions();
    return entries_[function.index].name;
}

std::string_view UniqueNames::place_of(const Function& function)
{
    learn_new_functions();
    std::optional<std::string>& place = entries_[function.index].place;
    if (!place) {
        place = choose_place(function);
    }
    return *place;
}

std::string UniqueNames::label_of(const Function& function)
{
    return joined(distinct_name_of(function), place_of(function));
}

bool UniqueNames::has_namesake(const Function& function)
{
    const std::string_view name = distinct_name_of(function);
    return !only_bearers_[name];
}

std::string UniqueNames::short_label_of(const Function& function)
{
    return has_namesake(function) ? label_of(function) : std::string{distinct_name_of(function)};
}

} // namespace babelcall::analysis
