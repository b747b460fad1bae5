#include "diff/runs.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin::diff {

void Runs::note_stream(bt2::Stream stream)
{
    if (!stream) {
        return;
    }
    const bt2::Trace trace = stream.trace();
    const auto [known, is_new] = by_trace_.try_emplace(trace.raw(), inputs_.size());
    if (is_new) {
        // Sources name a stream after its file. That is the input, or lies in the input's folder.
        std::string_view path = stream.name();
        const std::size_t slash = path.rfind('/');
        if (slash != std::string_view::npos && path.substr(slash + 1) != trace.name()) {
            path = path.substr(0, slash);
        }
        const std::string name{trace.environment("trace_name").string().value_or(trace.name())};
        inputs_.push_back({bt2::Shared{trace}, path.empty() ? name : std::string{path}, name, ""});
    }
    for (; known_processes_ < catalog_.processes().size(); ++known_processes_) {
        by_origin_.try_emplace(catalog_.processes()[known_processes_].origin, known->second);
    }
}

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

void Runs::split(std::string_view base)
{
    shorten_paths();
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
    return inputs_[by_origin_.at(&origin)].is_base;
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
