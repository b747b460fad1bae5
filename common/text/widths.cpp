#include "text/widths.hpp"

#include <algorithm>

#include <utf8proc.h>

#include "text/clean.hpp"

namespace babelcall::text {
namespace {

/// Removes the first character, and returns its width.
std::size_t take_character(std::string_view& text)
{
    const CodePoint character = decode_utf8(text);
    text.remove_prefix(std::max<std::size_t>(character.length, 1));
    return character.length < 2 ? 1
                                : static_cast<std::size_t>(::utf8proc_charwidth(
                                      static_cast<utf8proc_int32_t>(character.value)));
}

} // namespace

std::size_t columns_of(std::string_view text)
{
    std::size_t columns = 0;
    while (!text.empty()) {
        columns += take_character(text);
    }
    return columns;
}

std::string elide(std::string_view text, std::size_t columns)
{
    std::size_t kept = columns_of(text);
    if (kept <= columns) {
        return std::string{text};
    }
    const std::size_t room = std::max<std::size_t>(columns, 1) - 1;
    std::string_view tail = text;
    std::size_t head_bytes = 0;
    for (std::size_t passed = 0; kept > room;) {
        const std::size_t width = take_character(tail);
        passed += width;
        if (passed <= room - room / 3) {
            head_bytes = text.size() - tail.size();
        } else {
            kept -= width;
        }
    }
    return std::string{text.substr(0, head_bytes)}.append("…").append(tail);
}

} // namespace babelcall::text
