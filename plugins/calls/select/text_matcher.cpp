#include "select/text_matcher.hpp"

#include <algorithm>
#include <array>
#include <clocale>
#include <cwctype>

#include "base/error.hpp"
#include "text/clean.hpp"

namespace babelcall::plugin {
namespace {

/// Traces are UTF-8 whatever the user's locale.
locale_t utf8_locale()
{
    static const locale_t locale = [] {
        const locale_t found = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        return found ? found : ::newlocale(LC_CTYPE_MASK, "C", nullptr);
    }();
    return locale;
}

class InUtf8Locale {
public:
    InUtf8Locale() = default;
    InUtf8Locale(const InUtf8Locale&) = delete;
    InUtf8Locale& operator=(const InUtf8Locale&) = delete;
    ~InUtf8Locale() { ::uselocale(previous_); }

private:
    locale_t previous_ = ::uselocale(utf8_locale());
};

/// Ouroboros's users write Python's dialect. POSIX would misread these parts of it in silence.
std::string to_posix(std::string_view pattern)
{
    std::string posix;
    bool in_brackets = false;
    const auto replace = [&](std::string_view from, std::string_view to) {
        const bool found = pattern.starts_with(from);
        if (found) {
            posix += to;
            pattern.remove_prefix(from.size());
        }
        return found;
    };
    while (!pattern.empty()) {
        if (replace("\\n", "\n") || replace("\\t", "\t")) {
            continue;
        }
        if (in_brackets ? replace("\\d", "0-9") || replace("\\w", "[:alnum:]_") ||
                              replace("\\s", "[:space:]") || replace("\\\\", "\\")
                        : replace("\\d", "[0-9]") || replace("\\D", "[^0-9]") ||
                              replace("(?:", "(") || replace("(?i)", "") || replace("+?", "+")) {
            continue;
        }
        // Within brackets, only a class such as [:alpha:] is longer than a character.
        std::size_t length = !in_brackets && pattern[0] == '\\' ? 2 : 1;
        if (in_brackets && pattern.starts_with("[:")) {
            length = std::min(pattern.find(":]"), pattern.size()) + 2;
        }
        in_brackets = in_brackets ? pattern[0] != ']' : pattern[0] == '[';
        posix += pattern.substr(0, length);
        pattern.remove_prefix(std::min(length, pattern.size()));
    }
    return posix;
}

} // namespace

TextMatcher::TextMatcher(std::string_view parameter, const std::string& pattern, bool is_regex)
    : is_regex_{is_regex}
{
    if (!is_regex) {
        fold_case(pattern, folded_pattern_);
        return;
    }
    const InUtf8Locale locale;
    if (const int error =
            ::regcomp(&regex_, to_posix(pattern).c_str(), REG_EXTENDED | REG_ICASE | REG_NOSUB)) {
        std::array<char, 128> reason{};
        ::regerror(error, &regex_, reason.data(), reason.size());
        throw base::Error{"Parameter `{}` is not a valid regular expression: {}", parameter,
                          reason.data()};
    }
}

TextMatcher::~TextMatcher()
{
    if (is_regex_) {
        ::regfree(&regex_);
    }
}

bool TextMatcher::matches(std::string_view text) const
{
    if (!is_regex_) {
        fold_case(text, scratch_);
        return scratch_.find(folded_pattern_) != std::string::npos;
    }
    const InUtf8Locale locale;
    scratch_ = text;
    return ::regexec(&regex_, scratch_.c_str(), 0, nullptr, 0) == 0;
}

void TextMatcher::fold_case(std::string_view text, std::string& out)
{
    out.clear();
    while (!text.empty()) {
        const char byte = text[0];
        const text::CodePoint character =
            (byte & 0x80) != 0 ? text::decode_utf8(text) : text::CodePoint{};
        if (character.length > 1) {
            text::append_utf8(out, ::towlower_l(character.value, utf8_locale()));
        } else {
            out += byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
        }
        text.remove_prefix(std::max<std::size_t>(character.length, 1));
    }
}

} // namespace babelcall::plugin
