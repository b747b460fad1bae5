#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace babelcall::text {

/// Looks for a substring or a regular expression, ignoring case.
class Pattern {
public:
    /// Throws base::Error, naming `parameter`, for a pattern that is not valid.
    Pattern(std::string_view parameter, const std::string& pattern, bool is_regex);

    bool matches(std::string_view text) const;

private:
    std::shared_ptr<const re2::RE2> regex_;
};

} // namespace babelcall::text
