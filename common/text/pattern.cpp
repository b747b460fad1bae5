#include "text/pattern.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "base/error.hpp"
#include "text/escape.hpp"

namespace babelcall::text {

Pattern::Pattern(std::string_view parameter, const std::vector<std::string>& alternatives,
                 bool is_regex)
{
    RE2::Options options{RE2::Quiet};
    options.set_case_sensitive(false);
    options.set_literal(!is_regex);
    options.set_dot_nl(true);
    for (const std::string& alternative : alternatives) {
        const RE2& regex = *alternatives_.emplace_back(std::make_shared<RE2>(alternative, options));
        if (!regex.ok()) {
            throw base::Error{"`{}` is not a valid regular expression: {}", parameter,
                              printable(regex.error())};
        }
    }
}

bool Pattern::matches(std::string_view text) const
{
    return std::ranges::any_of(alternatives_, [&](const auto& regex) {
        return RE2::PartialMatch({text.data(), text.size()}, *regex);
    });
}

bool Pattern::matches_name(std::string_view qualified, std::string_view whole) const
{
    return matches(qualified) || std::ranges::any_of(alternatives_, [&](const auto& regex) {
               return regex->pattern().find_first_of("(<") != std::string::npos &&
                      RE2::PartialMatch({whole.data(), whole.size()}, *regex);
           });
}

} // namespace babelcall::text
