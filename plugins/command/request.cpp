#include "request.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "base/error.hpp"

namespace babelcall::command {
namespace {

using bt2::ParamType;

std::string as_string_value(const std::string& text)
{
    return '"' + absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}}) + '"';
}

std::string as_value(const bt2::ParamSpec& param, const std::string& text)
{
    const auto refusal = [&](std::string_view wanted) {
        return base::Error{"--{} must be {}, not `{}`", param.name, wanted, text};
    };
    if (bool flag = false; param.type == ParamType::Boolean) {
        return absl::SimpleAtob(text, &flag) ? (flag ? "yes" : "no") : throw refusal("yes or no");
    }
    if (std::int64_t count = 0; param.type == ParamType::Count) {
        return absl::SimpleAtoi(text, &count) && count >= 0 ? std::to_string(count)
                                                            : throw refusal("a whole number");
    }
    if (param.type != ParamType::Choice) {
        return as_string_value(text);
    }
    const std::vector<std::string> choices = choices_of(param);
    const auto found = std::ranges::find(choices, absl::AsciiStrToLower(text));
    return found != choices.end()
               ? as_string_value(*found)
               : throw refusal(fmt::format("one of {}", fmt::join(choices, ", ")));
}

void complete(const View& view, Request& request)
{
    if (view.is_diff() && !request.flags.contains("base")) {
        if (request.inputs.size() != 2) {
            throw base::Error{"diff takes two inputs, BEFORE and AFTER; for more, add --base"};
        }
        request.flags["base"] = {as_string_value(request.inputs[0])};
    }
    if (request.inputs.empty()) {
        request.inputs = {"trace"};
    }
    for (const bt2::ParamSpec& param : view.sink->params) {
        if (param.required && !request.flags.contains(param.name)) {
            throw base::Error{"{} needs {}. {}", view.name,
                              param.name == "path" ? "-o" : fmt::format("--{}", param.name),
                              param.help};
        }
    }
}

} // namespace

Request parse_request(const View& view, std::span<char* const> words)
{
    Request request;
    bool has_more_flags = true;
    for (auto next = words.begin(); next != words.end();) {
        std::string word = *next++;
        if (!has_more_flags || !word.starts_with('-') || word == "-") {
            request.inputs.push_back(word == "-" ? "/dev/stdin" : word);
            continue;
        }
        if (word.starts_with("-o")) {
            word.replace(0, 2, word.size() > 2 ? "--path=" : "--path");
        }
        const std::string flag = word.substr(0, word.find('='));
        const auto take_value = [&]() -> std::string {
            if (flag != word) {
                return word.substr(flag.size() + 1);
            }
            return next != words.end() ? *next++ : throw base::Error{"{} needs a value", flag};
        };
        if (word == "--") {
            has_more_flags = false;
        } else if (word == "-h" || word == "--help") {
            return {.wants_help = true};
        } else if (word == "--dry-run") {
            request.is_dry_run = true;
        } else if (word == "--no-pager") {
            request.allows_pager = false;
        } else if (flag == "--begin" || flag == "--end") {
            request.options.push_back(flag + '=' + take_value());
        } else if (const auto* const param =
                       flag.starts_with("--") ? view.find_flag(flag.substr(2)) : nullptr) {
            std::vector<std::string>& values = request.flags[std::string{param->name}];
            values.resize(param->type == ParamType::Patterns ? values.size() : 0);
            const bool is_bare = param->type == ParamType::Boolean && flag == word;
            values.push_back(as_value(*param, is_bare ? "yes" : take_value()));
        } else {
            throw base::Error{"{0} has no flag {1}; see babelcall {0} --help", view.name, flag};
        }
    }
    complete(view, request);
    return request;
}

} // namespace babelcall::command
