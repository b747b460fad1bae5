#include "text/clean.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include <fmt/core.h>
#include <utf8proc.h>

#include "text/copy_while.hpp"

namespace babelcall::text {
namespace {

constexpr char32_t replacement_code_point = 0xfffd;

bool is_plain(char byte)
{
    return static_cast<signed char>(byte) > 0;
}

} // namespace

CodePoint decode_utf8(std::string_view text)
{
    utf8proc_int32_t value = 0;
    const utf8proc_ssize_t length = ::utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &value);
    return length > 0 ? CodePoint{static_cast<char32_t>(value), static_cast<std::size_t>(length)}
                      : CodePoint{};
}

void append_utf8(std::string& out, char32_t code_point)
{
    std::array<utf8proc_uint8_t, 4> bytes{};
    const utf8proc_ssize_t length =
        ::utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes.data());
    out.append(bytes.begin(), bytes.begin() + length);
}

bool is_utf8(std::string_view bytes)
{
    for (std::size_t length = 0; !bytes.empty(); bytes.remove_prefix(length)) {
        length = is_plain(bytes[0]) ? 1 : decode_utf8(bytes).length;
        if (length == 0) {
            return false;
        }
    }
    return true;
}

std::optional<Spelling> spelling_at(std::string_view text)
{
    constexpr std::size_t digits_start = replacement_character.size() + 1;
    if (text.size() < digits_start || !text.starts_with(replacement_character)) {
        return {};
    }
    const char kind = text[digits_start - 1];
    const std::size_t length = digits_start + (kind == 'x' ? 2 : 4);
    if ((kind != 'x' && kind != 'u') || text.size() < length) {
        return {};
    }
    unsigned value = 0;
    for (const char digit : text.substr(digits_start, length - digits_start)) {
        const std::size_t digit_value = std::string_view{"0123456789abcdef"}.find(digit);
        if (digit_value == std::string_view::npos) {
            return {};
        }
        value = value * 16 + static_cast<unsigned>(digit_value);
    }
    // Only what `clean` can produce counts, so that no text smuggles in a quote or a newline.
    const bool spelt = kind == 'x'
                           ? value == 0 || value >= 0x80
                           : value == replacement_code_point || (value >= 0xd800 && value < 0xe000);
    if (!spelt) {
        return {};
    }
    return Spelling{kind == 'x', static_cast<std::uint16_t>(value), length};
}

bool is_clean(std::string_view bytes)
{
    while (!bytes.empty()) {
        std::size_t length = 1;
        if (!is_plain(bytes[0])) {
            length = decode_utf8(bytes).length;
            if (length < 2 || spelling_at(bytes)) {
                return false;
            }
        }
        bytes.remove_prefix(length);
    }
    return true;
}

void append_clean(std::string& out, std::string_view bytes)
{
    for (copy_while(out, bytes, is_plain); !bytes.empty(); copy_while(out, bytes, is_plain)) {
        const std::size_t length = decode_utf8(bytes).length;
        if (length < 2) {
            append_spelt_byte(out, bytes[0]);
            bytes.remove_prefix(1);
            continue;
        }
        out.append(bytes.data(), length);
        if (spelling_at(bytes)) {
            out += "ufffd";
        }
        bytes.remove_prefix(length);
    }
}

void append_spelt_byte(std::string& out, char byte)
{
    fmt::format_to(std::back_inserter(out), "{}x{:02x}", replacement_character,
                   static_cast<unsigned char>(byte));
}

void append_lone_surrogate(std::string& out, char16_t unit)
{
    fmt::format_to(std::back_inserter(out), "{}u{:04x}", replacement_character,
                   static_cast<unsigned>(unit));
}

std::string clean(std::string_view bytes)
{
    std::string text;
    append_clean(text, bytes);
    return text;
}

void append_original(std::string& out, std::string_view text)
{
    for (copy_while(out, text, is_plain); !text.empty(); copy_while(out, text, is_plain)) {
        const auto spelling = spelling_at(text);
        if (spelling && spelling->is_byte && spelling->value != 0) {
            out += static_cast<char>(spelling->value);
            text.remove_prefix(spelling->length);
        } else if (spelling && spelling->value == replacement_code_point) {
            out += replacement_character;
            text.remove_prefix(spelling->length);
        } else {
            out += text[0];
            text.remove_prefix(1);
        }
    }
}

} // namespace babelcall::text
