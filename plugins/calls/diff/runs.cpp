#include "diff/runs.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "base/error.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin::diff {
namespace {

bool lies_within(const std::filesystem::path& input, const std::filesystem::path& base)
{
    std::error_code error;
    const std::filesystem::path outer = std::filesystem::canonical(base, error);
    const std::filesystem::path inner = std::filesystem::canonical(input, error);
    return !outer.empty() &&
           std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end()).first ==
               outer.end();
}

} // namespace

void Runs::shorten_paths()
{
    std::string_view shared = inputs_.empty() ? std::string_view{} : inputs_.front().path;
    for (const Input& input : inputs_) {
        shared = {shared.begin(), std::ranges::mismatch(shared, input.path).in1};
    }
    for (Input& input : inputs_) {
        input.short_path = input.path.substr(shared.rfind('/') + 1);
    }
}

void Runs::split(const std::vector<events::Origins::Input>& inputs, std::string_view base)
{
    for (const auto& [path, name] : inputs) {
        inputs_.push_back({path, name});
    }
    shorten_paths();
    // One path may be part of another, as `trace` is of `trace-2`.
    for (Input& input : inputs_) {
        input.is_base = lies_within(input.path, base);
    }
    if (std::ranges::any_of(inputs_, &Input::is_base) &&
        !std::ranges::all_of(inputs_, &Input::is_base)) {
        return;
    }
    bool matches_any = false;
    // The shared folders come last, since a word such as "old" may be in them by chance.
    for (const auto name : {&Input::short_path, &Input::trace_name, &Input::path}) {
        for (Input& input : inputs_) {
            input.is_base = (input.*name).find(base) != std::string::npos;
        }
        const bool is_found = std::ranges::any_of(inputs_, &Input::is_base);
        if (is_found && !std::ranges::all_of(inputs_, &Input::is_base)) {
            return;
        }
        matches_any |= is_found;
    }
    constexpr std::size_t most_names = 20;
    throw base::Error{"base=\"{}\" matches {} input. It must be part of the names of those that "
                      "are the earlier run, and of no others. The inputs are: {}",
                      text::printable(base), matches_any ? "every" : "no",
                      inputs_.empty()
                          ? "none"
                          : text::printable(listed(names(inputs_.front().is_base), most_names))};
}

bool Runs::is_base(const model::Origin& origin) const
{
    const auto input = std::ranges::find(inputs_, origin.path, &Input::path);
    return input != inputs_.end() && input->is_base;
}

std::vector<std::string> Runs::names(bool of_base) const
{
    std::vector<std::string> found;
    for (const Input& input : inputs_) {
        if (input.is_base == of_base) {
            found.push_back(input.short_path);
        }
    }
    std::ranges::sort(found);
    return found;
}

std::string listed(const std::vector<std::string>& names, std::size_t most)
{
    const std::span shown = std::span{names}.first(std::min(most, names.size()));
    return fmt::format("{}{}", fmt::join(shown, ", "),
                       names.size() > most ? fmt::format(" and {} more", names.size() - most) : "");
}

} // namespace babelcall::plugin::diff
