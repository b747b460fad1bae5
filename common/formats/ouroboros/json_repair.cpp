#include "formats/ouroboros/json_repair.hpp"

#include <charconv>
#include <optional>

#include <fmt/core.h>

#include "text/clean.hpp"

namespace babelcall::ouroboros {
namespace {

constexpr std::size_t escape_length = std::string_view{"\\u0000"}.size();

std::optional<char16_t> escaped_unit(std::string_view text)
{
    if (text.size() < escape_length || !text.starts_with("\\u")) {
        return {};
    }
    std::uint16_t unit = 0;
    const char* const end = text.data() + escape_length;
    if (std::from_chars(text.data() + 2, end, unit, 16).ptr != end) {
        return {};
    }
    return unit;
}

bool is_high_surrogate(char16_t unit)
{
    return unit >= 0xd800 && unit < 0xdc00;
}

bool is_low_surrogate(char16_t unit)
{
    return unit >= 0xdc00 && unit < 0xe000;
}

} // namespace

std::string repair_json(std::string_view json)
{
    std::string repaired;
    // Bytes that have yet to be cleaned.
    std::string run;
    bool in_string = false;
    while (!json.empty()) {
        const char byte = json[0];
        std::size_t length = byte == '\\' ? 2 : 1;
        if (const auto unit = byte == '\\' ? escaped_unit(json) : std::nullopt) {
            length = escape_length;
            if (is_high_surrogate(*unit) &&
                is_low_surrogate(escaped_unit(json.substr(length)).value_or(0))) {
                length *= 2;
                run += json.substr(0, length);
            } else if (is_high_surrogate(*unit) || is_low_surrogate(*unit)) {
                text::append_clean(repaired, run);
                run.clear();
                text::append_lone_surrogate(repaired, *unit);
            } else if (*unit == 0 || (*unit >= ' ' && *unit != '"' && *unit != '\\')) {
                text::append_utf8(run, *unit);
            } else {
                run += json.substr(0, length);
            }
        } else if (in_string && byte > 0 && byte < ' ') {
            run += fmt::format("\\u{:04x}", static_cast<int>(byte));
        } else {
            in_string ^= byte == '"';
            run.append(json.substr(0, length));
        }
        json.remove_prefix(std::min(length, json.size()));
    }
    text::append_clean(repaired, run);
    return repaired;
}

std::string shorten_numbers(std::string_view json)
{
    constexpr std::size_t most_digits = 18;
    std::string shortened;
    std::size_t digits = 0;
    for (const char byte : json) {
        digits = byte >= '0' && byte <= '9' ? digits + 1 : 0;
        if (digits <= most_digits) {
            shortened += byte;
        }
    }
    return shortened;
}

std::size_t find_last_object(std::string_view text)
{
    if (!text.ends_with('}')) {
        return std::string_view::npos;
    }
    bool in_string = false;
    std::size_t depth = 0;
    for (std::size_t i = text.size(); i-- > 0;) {
        if (text[i] == '"') {
            const std::size_t before = i == 0 ? 0 : text.find_last_not_of('\\', i - 1) + 1;
            in_string ^= (i - before) % 2 == 0;
        } else if (!in_string && text[i] == '}') {
            ++depth;
        } else if (!in_string && text[i] == '{' && --depth == 0) {
            return i;
        }
    }
    return std::string_view::npos;
}

} // namespace babelcall::ouroboros
