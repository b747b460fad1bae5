#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bt2/value.hpp"
#include "text/pattern.hpp"

namespace babelcall::bt2 {

enum class ParamType {
    Boolean,
    /// An integer that is not negative.
    Count,
    String,
    /// An array of one or more strings.
    Strings,
    /// One of the words in `ParamSpec::choices`.
    Choice,
    /// A string, or a number or boolean that the command line made of an unquoted word.
    Scalar,
    /// A scalar, or an array of one or more.
    Patterns,
};

/// One row of a component class's table of parameters, from which its help is made too.
struct ParamSpec {
    std::string_view name;
    ParamType type;
    std::string_view help;
    /// Separated by `|`, in the order of the enumeration that stands for them.
    std::string_view choices = {};
    bool required = false;
};

using ParamSpecs = std::span<const ParamSpec>;

std::vector<std::string> choices_of(const ParamSpec& spec);
std::string describe(ParamSpecs specs);

/// A component's parameters, checked against its table.
class Params {
public:
    Params(Value map, ParamSpecs specs);

    /// A null handle if it was not given.
    Value value(const std::string& name) const { return map_[name]; }
    bool flag(const std::string& name) const { return map_[name].boolean().value_or(false); }
    std::optional<std::uint64_t> count(const std::string& name) const;
    /// Also gives a scalar as text; booleans become "yes" and "no".
    std::optional<std::string> string(const std::string& name) const;
    /// A single value counts as an array of one.
    std::vector<std::string> strings(const std::string& name) const;
    /// They are regular expressions if the flag `regex` is set.
    std::optional<text::Pattern> patterns(const std::string& name) const;

    template <typename Enum>
    std::optional<Enum> choice(const std::string& name) const
    {
        const auto index = choice_index(name);
        return index ? std::optional{static_cast<Enum>(*index)} : std::nullopt;
    }

private:
    std::optional<std::size_t> choice_index(const std::string& name) const;

    Value map_;
    ParamSpecs specs_;
};

} // namespace babelcall::bt2
