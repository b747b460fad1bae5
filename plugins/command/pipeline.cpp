#include "pipeline.hpp"

#include <algorithm>
#include <set>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include "base/error.hpp"

namespace babelcall::command {
namespace {

namespace fs = std::filesystem;

bool holds_ctf(const fs::path& directory)
{
    std::error_code error;
    const fs::recursive_directory_iterator entries{
        directory, fs::directory_options::skip_permission_denied, error};
    return std::any_of(begin(entries), end(entries), [](const fs::directory_entry& entry) {
        return entry.path().filename() == "metadata";
    });
}

/// A source refuses a parameter that it lacks, so each input gets only those of its own source.
bool takes(const View& view, const std::string& input, const std::string& param)
{
    if (fs::is_directory(input)) {
        return !holds_ctf(input);
    }
    // To ask what a pipe holds would use up its start.
    if (!fs::is_regular_file(input)) {
        return true;
    }
    const auto weight = [&](const bt2::LoadedClass* source) { return source->weight_of(input); };
    const bt2::LoadedClass* const source = std::ranges::max(view.sources, {}, weight);
    return weight(source) == 0 || source->find_param(param);
}

/// babeltrace2 would take these for its own commands or options.
std::string as_path(const std::string& input)
{
    return RE2::FullMatch(input, "-.*|convert|help|list-plugins|query|run") ? "./" + input : input;
}

} // namespace

std::vector<std::string> pipeline_for(const View& view, const Request& request)
{
    std::vector<std::string> words;
    std::set<std::string> used;
    const auto add_params = [&](const auto& is_wanted) {
        std::vector<std::string> params;
        for (const auto& [name, values] : request.flags) {
            if (is_wanted(name)) {
                used.insert(name);
                params.push_back(values.size() == 1
                                     ? fmt::format("{}={}", name, values[0])
                                     : fmt::format("{}=[{}]", name, fmt::join(values, ",")));
            }
        }
        if (!params.empty()) {
            words.insert(words.end(), {"-p", fmt::to_string(fmt::join(params, ","))});
        }
    };
    const auto is_sinks = [&](const std::string& name) {
        return view.sink->find_param(name) != nullptr;
    };
    const auto is_selects = [&](const std::string& name) {
        return view.select->find_param(name) != nullptr;
    };

    for (const std::string& input : request.inputs) {
        if (!request.is_dry_run && ::access(input.c_str(), R_OK) != 0) {
            base::throw_system_error("read", input);
        }
        words.push_back(as_path(input));
        add_params([&](const std::string& name) {
            return !is_sinks(name) && !is_selects(name) && takes(view, input, name);
        });
    }
    words.insert(words.end(), request.options.begin(), request.options.end());
    if (std::ranges::any_of(request.flags, [&](const auto& flag) {
            return is_selects(flag.first) && !is_sinks(flag.first);
        })) {
        words.insert(words.end(), {"-c", view.select->name});
        // Both need `regex` and `sysroot`. A pattern that both have is the sink's.
        add_params([&](const std::string& name) {
            return is_selects(name) &&
                   (!is_sinks(name) || view.find_flag(name)->type != bt2::ParamType::Patterns);
        });
    }
    words.insert(words.end(), {"-c", view.sink->name});
    add_params(is_sinks);

    for (const auto& [name, values] : request.flags) {
        if (!used.contains(name)) {
            throw base::Error{"--{} applies to none of the inputs", name};
        }
    }
    return words;
}

std::string as_shell_command(const std::vector<std::string>& words)
{
    std::vector<std::string> spelt(words.size());
    std::ranges::transform(words, spelt.begin(), [](const std::string& word) {
        return RE2::FullMatch(word, R"([\w./=:,+@%-]+)")
                   ? word
                   : '\'' + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + '\'';
    });
    return fmt::to_string(fmt::join(spelt, " "));
}

} // namespace babelcall::command
