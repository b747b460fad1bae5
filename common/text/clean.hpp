#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Text in events is clean: valid UTF-8 without NUL, as CTF needs. What does not fit is spelt out
// after U+FFFD, so that writers can restore it: `xNN` for a byte, `uNNNN` for a UTF-16 code unit.
namespace babelcall::text {

inline constexpr std::string_view replacement_character = "\xef\xbf\xbd";

struct CodePoint {
    char32_t value;
    /// In bytes; 0 if the text does not start with valid UTF-8.
    std::size_t length;
};

/// Decodes the first character of a text that is not empty.
CodePoint decode_utf8(std::string_view text);
void append_utf8(std::string& out, char32_t code_point);
bool is_utf8(std::string_view bytes);

/// Appends the clean form of any bytes.
void append_clean(std::string& out, std::string_view bytes);
void append_spelt_byte(std::string& out, char byte);
void append_lone_surrogate(std::string& out, char16_t unit);
std::string clean(std::string_view bytes);
/// Whether `clean` would leave these bytes as they are.
bool is_clean(std::string_view bytes);

/// Something that a clean text spells out.
struct Spelling {
    bool is_byte;
    std::uint16_t value;
    std::size_t length;
};

/// The spelling that starts this text, if any.
std::optional<Spelling> spelling_at(std::string_view text);
/// Undoes `clean`. NUL and lone surrogates stay spelt out.
void append_original(std::string& out, std::string_view text);

} // namespace babelcall::text
