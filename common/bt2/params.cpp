#include "bt2/params.hpp"

#include <algorithm>

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "base/error.hpp"
#include "text/escape.hpp"

namespace babelcall::bt2 {
namespace {

std::optional<std::string> text_of(Value value)
{
    if (const auto text = value.string()) {
        return std::string{*text};
    }
    if (const auto integer = value.integer()) {
        return fmt::to_string(*integer);
    }
    if (const auto real = value.real()) {
        return fmt::to_string(*real);
    }
    if (const auto boolean = value.boolean()) {
        return *boolean ? "yes" : "no";
    }
    return {};
}

std::vector<Value> one_or_elements(Value value)
{
    return value && !value.is_array() ? std::vector{value} : value.elements();
}

std::string type_name(const ParamSpec& spec)
{
    switch (spec.type) {
    case ParamType::Boolean:
        return "yes|no";
    case ParamType::Count:
        return "INTEGER";
    case ParamType::Strings:
        return "[\"STRING\", ...]";
    case ParamType::Choice:
        return fmt::format("\"{}\"", fmt::join(choices_of(spec), "\"|\""));
    case ParamType::Patterns:
        return "\"STRING\"|[\"STRING\", ...]";
    case ParamType::String:
    case ParamType::Scalar:
        break;
    }
    return "\"STRING\"";
}

std::optional<std::size_t> find_choice(const ParamSpec& spec, Value value)
{
    const auto choices = choices_of(spec);
    const auto found = std::find(choices.begin(), choices.end(), value.string());
    return found == choices.end() ? std::nullopt
                                  : std::optional<std::size_t>{found - choices.begin()};
}

bool fits(const ParamSpec& spec, Value value)
{
    switch (spec.type) {
    case ParamType::Boolean:
        return value.boolean().has_value();
    case ParamType::Count:
        return value.integer().value_or(-1) >= 0;
    case ParamType::String:
        return value.string().has_value();
    case ParamType::Strings: {
        const auto elements = value.elements();
        return !elements.empty() && std::all_of(elements.begin(), elements.end(),
                                                [](Value element) { return element.string(); });
    }
    case ParamType::Choice:
        return find_choice(spec, value).has_value();
    case ParamType::Patterns: {
        const auto elements = one_or_elements(value);
        return !elements.empty() && std::ranges::all_of(elements, [](Value element) {
            return text_of(element).has_value();
        });
    }
    case ParamType::Scalar:
        break;
    }
    return text_of(value).has_value();
}

const ParamSpec* find_spec(ParamSpecs specs, std::string_view name)
{
    const auto found = std::find_if(specs.begin(), specs.end(),
                                    [&](const ParamSpec& spec) { return spec.name == name; });
    return found == specs.end() ? nullptr : &*found;
}

[[noreturn]] void refuse(const std::string& problem, ParamSpecs specs)
{
    std::vector<std::string> valid;
    for (const ParamSpec& spec : specs) {
        valid.push_back(fmt::format("{}={}", spec.name, type_name(spec)));
    }
    throw base::Error{"{}. Valid parameters: {}", problem, fmt::join(valid, ", ")};
}

} // namespace

std::vector<std::string> choices_of(const ParamSpec& spec)
{
    return absl::StrSplit(std::string{spec.choices}, '|');
}

std::string describe(ParamSpecs specs)
{
    std::string text = "Parameters:\n";
    for (const ParamSpec& spec : specs) {
        text += fmt::format("  {}={}{}\n      {}\n", spec.name, type_name(spec),
                            spec.required ? " (required)" : "", spec.help);
    }
    return text;
}

Params::Params(Value map, ParamSpecs specs) : map_{map}, specs_{specs}
{
    for (const std::string& name : map.keys()) {
        const ParamSpec* const spec = find_spec(specs, name);
        if (!spec) {
            refuse(fmt::format("Unknown parameter `{}`", text::excerpt(name)), specs);
        }
        if (!fits(*spec, map[name])) {
            refuse(fmt::format("Parameter `{}` must be {}", name, type_name(*spec)), specs);
        }
    }
    for (const ParamSpec& spec : specs) {
        if (spec.required && !map[std::string{spec.name}]) {
            refuse(fmt::format("Parameter `{}` is required", spec.name), specs);
        }
    }
}

std::optional<std::uint64_t> Params::count(const std::string& name) const
{
    return map_[name].integer();
}

std::optional<std::string> Params::string(const std::string& name) const
{
    return text_of(map_[name]);
}

std::vector<std::string> Params::strings(const std::string& name) const
{
    std::vector<std::string> result;
    for (const Value element : one_or_elements(map_[name])) {
        result.push_back(text_of(element).value_or(""));
    }
    return result;
}

std::optional<text::Pattern> Params::patterns(const std::string& name) const
{
    // The command line reads `true`, `yes`, `no` and more as booleans, and forgets which it was.
    if (std::ranges::any_of(one_or_elements(map_[name]),
                            [](Value each) { return each.boolean().has_value(); })) {
        throw base::Error{"Parameter `{0}` was read as a boolean. Put the word in double quotes, "
                          "as in -p '{0}=\"true\"'",
                          name};
    }
    return map_[name] ? std::optional{text::Pattern{name, strings(name), flag("regex")}}
                      : std::nullopt;
}

std::optional<std::size_t> Params::choice_index(const std::string& name) const
{
    const ParamSpec* const spec = find_spec(specs_, name);
    return spec ? find_choice(*spec, map_[name]) : std::nullopt;
}

} // namespace babelcall::bt2
