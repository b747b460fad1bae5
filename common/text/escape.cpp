#include "text/escape.hpp"

#include <iterator>

#include <fmt/core.h>

#include "text/clean.hpp"
#include "text/copy_while.hpp"

namespace babelcall::text {
namespace {

/// Control characters, line separators, and marks that reorder the text around them.
bool steers_display(char32_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

const char* short_escape(char32_t c)
{
    switch (c) {
    case '\n':
        return "\\n";
    case '\r':
        return "\\r";
    case '\t':
        return "\\t";
    default:
        return nullptr;
    }
}

} // namespace

void append_json_string(std::string& out, std::string_view text)
{
    out += '"';
    append_json_text(out, text);
    out += '"';
}

void append_json_text(std::string& out, std::string_view text)
{
    const auto is_literal = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    for (copy_while(out, text, is_literal); !text.empty(); copy_while(out, text, is_literal)) {
        const auto [c, length] = decode_utf8(text);
        if (length == 0) {
            append_spelt_byte(out, text[0]);
        } else if (c == '"' || c == '\\') {
            out += '\\';
            out += text[0];
        } else if (const char* escape = short_escape(c)) {
            out += escape;
        } else if (steers_display(c)) {
            fmt::format_to(std::back_inserter(out), "\\u{:04x}", static_cast<unsigned>(c));
        } else {
            out.append(text.data(), length);
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
}

void append_printable(std::string& out, std::string_view text)
{
    const auto is_literal = [](char c) { return c >= ' ' && c <= '~'; };
    for (copy_while(out, text, is_literal); !text.empty(); copy_while(out, text, is_literal)) {
        const auto [c, length] = decode_utf8(text);
        if (const char* escape = short_escape(c)) {
            out += escape;
        } else if (length < 2) {
            fmt::format_to(std::back_inserter(out), "\\x{:02x}",
                           static_cast<unsigned char>(text[0]));
        } else if (steers_display(c)) {
            fmt::format_to(std::back_inserter(out), "\\u{:04x}", static_cast<unsigned>(c));
        } else {
            out.append(text.data(), length);
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
}

std::string printable(std::string_view text)
{
    std::string out;
    append_printable(out, text);
    return out;
}

std::string excerpt(std::string_view text, std::size_t max_bytes)
{
    if (text.size() <= max_bytes) {
        return printable(text);
    }
    std::size_t length = max_bytes;
    while (length > 0 && max_bytes - length < 3 && (text[length] & 0xc0) == 0x80) {
        --length;
    }
    return printable(text.substr(0, length)) + "...";
}

} // namespace babelcall::text
