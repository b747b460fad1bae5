#include "text/widths.hpp"

#include <algorithm>
#include <array>

#include "text/clean.hpp"

namespace babelcall::text {
namespace {

struct Range {
    char32_t first;
    char32_t last;
    std::size_t columns;
};

/// The main blocks of combining marks, and of East Asian and emoji characters.
constexpr std::array<Range, 14> unusual_widths{{
    {0x0300, 0x036f, 0},
    {0x1100, 0x115f, 2},
    {0x200b, 0x200d, 0},
    {0x20d0, 0x20ff, 0},
    {0x2e80, 0xa4cf, 2},
    {0xac00, 0xd7a3, 2},
    {0xf900, 0xfaff, 2},
    {0xfe00, 0xfe0f, 0},
    {0xfe30, 0xfe6f, 2},
    {0xff00, 0xff60, 2},
    {0xffe0, 0xffe6, 2},
    {0x1f300, 0x1f6ff, 2},
    {0x1f900, 0x1faff, 2},
    {0x20000, 0x3fffd, 2},
}};

/// Removes the first character, and returns its width.
std::size_t take_character(std::string_view& text)
{
    const CodePoint character = decode_utf8(text);
    text.remove_prefix(std::max<std::size_t>(character.length, 1));
    for (const Range& range : unusual_widths) {
        if (character.value <= range.last) {
            return character.value >= range.first ? range.columns : 1;
        }
    }
    return 1;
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
