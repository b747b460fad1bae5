#include "text/pattern.hpp"

#include <re2/re2.h>

#include "base/error.hpp"
#include "text/escape.hpp"

namespace babelcall::text {
namespace {

/// Python and POSIX count the letters of every script, and read `{,3}` as a repetition. RE2 would
/// read both otherwise, in silence.
std::string in_re2_dialect(std::string_view pattern)
{
    std::string out;
    bool in_brackets = false;
    const auto replace = [&](std::string_view from, std::string_view to) {
        const bool found = pattern.starts_with(from);
        if (found) {
            out += to;
            pattern.remove_prefix(from.size());
        }
        return found;
    };
    while (!pattern.empty()) {
        if (in_brackets ? replace("\\w", "\\pL\\pN_") || replace("[:alnum:]", "\\pL\\pN") ||
                              replace("[:alpha:]", "\\pL") || replace("[:lower:]", "\\pL") ||
                              replace("[:upper:]", "\\pL")
                        : replace("\\w", "[\\pL\\pN_]") || replace("\\W", "[^\\pL\\pN_]") ||
                              replace("{,", "{0,") || replace("\\<", "\\b") ||
                              replace("\\>", "\\b") || replace("\\Z", "\\z")) {
            continue;
        }
        std::size_t length = pattern[0] == '\\' ? 2 : 1;
        if (in_brackets && pattern.starts_with("[:")) {
            length = std::min(pattern.find(":]"), pattern.size()) + 2;
        } else if (!in_brackets && (pattern.starts_with("[]") || pattern.starts_with("[^]"))) {
            length = pattern.find(']') + 1;
        }
        in_brackets = in_brackets ? pattern[0] != ']' : pattern[0] == '[';
        out += pattern.substr(0, length);
        pattern.remove_prefix(std::min(length, pattern.size()));
    }
    return out;
}

} // namespace

Pattern::Pattern(std::string_view parameter, const std::string& pattern, bool is_regex)
{
    RE2::Options options{RE2::Quiet};
    options.set_case_sensitive(false);
    options.set_literal(!is_regex);
    options.set_dot_nl(true);
    regex_ = std::make_shared<RE2>(is_regex ? in_re2_dialect(pattern) : pattern, options);
    if (!regex_->ok()) {
        throw base::Error{"Parameter `{}` is not a valid regular expression: {}", parameter,
                          printable(regex_->error())};
    }
}

bool Pattern::matches(std::string_view text) const
{
    return RE2::PartialMatch({text.data(), text.size()}, *regex_);
}

} // namespace babelcall::text
