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
        ++path_ends_[{name_of(function), end}];
    }
}

void UniqueNames::learn_new_functions()
{
    for (; places_.size() < catalog_.functions().size(); places_.emplace_back()) {
        const Function& function = catalog_.functions()[places_.size()];
        const auto [bearer, is_first] = only_bearers_.try_emplace(name_of(function), &function);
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
    const std::string_view name = name_of(function);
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

std::string_view UniqueNames::place_of(const Function& function)
{
    learn_new_functions();
    std::optional<std::string>& place = places_[function.index];
    if (!place) {
        place = choose_place(function);
    }
    return *place;
}

std::string UniqueNames::label_of(const Function& function)
{
    return joined(name_of(function), place_of(function));
}

bool UniqueNames::has_namesake(const Function& function)
{
    learn_new_functions();
    return !only_bearers_[name_of(function)];
}

std::string UniqueNames::short_label_of(const Function& function)
{
    return has_namesake(function) ? label_of(function) : std::string{name_of(function)};
}

} // namespace babelcall::analysis
