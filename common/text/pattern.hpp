#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace babelcall::text {

/// Looks for any of some substrings or regular expressions, ignoring case.
class Pattern {
public:
    /// Throws base::Error, naming `parameter`, for one that is not valid.
    Pattern(std::string_view parameter, const std::vector<std::string>& alternatives,
            bool is_regex);

    bool matches(std::string_view text) const;
    /// A whole name has the types of its parameters, so `std::` would match most functions. Only an
    /// alternative with `(` or `<` looks there.
    bool matches_name(std::string_view qualified, std::string_view whole) const;

private:
    std::vector<std::shared_ptr<const re2::RE2>> alternatives_;
};

} // namespace babelcall::text
