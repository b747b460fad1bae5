#pragma once

#include <string>
#include <string_view>

#include <regex.h>

namespace babelcall::plugin {

/// Looks for a substring or a regular expression, ignoring case.
class TextMatcher {
public:
    /// Throws io::Error, naming `parameter`, for a pattern that is not valid.
    TextMatcher(std::string_view parameter, const std::string& pattern, bool is_regex);
    TextMatcher(const TextMatcher&) = delete;
    TextMatcher& operator=(const TextMatcher&) = delete;
    ~TextMatcher();

    bool matches(std::string_view text) const;

private:
    static void fold_case(std::string_view text, std::string& out);

    bool is_regex_;
    std::string folded_pattern_;
    regex_t regex_{};
    mutable std::string scratch_;
};

} // namespace babelcall::plugin
