#include "formats/ouroboros/locale_numbers.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>

#include "text/clean.hpp"

namespace babelcall::ouroboros {
namespace {

constexpr std::string_view digits = "0123456789";

bool is_digits(std::string_view text)
{
    return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

std::string without(std::string_view text, std::string_view mark)
{
    return absl::StrReplaceAll({text.data(), text.size()}, {{{mark.data(), mark.size()}, ""}});
}

/// The mark between groups of digits that starts a clean text, or nothing. It may be one byte of a
/// legacy encoding, or only the first of a character's bytes.
std::string_view group_mark_at(std::string_view text)
{
    if (const auto spelling = text::spelling_at(text)) {
        return text.substr(0, spelling->length);
    }
    const bool is_mark = !absl::ascii_isascii(text[0]) ||
                         std::string_view{",' "}.find(text[0]) != std::string_view::npos;
    return text.substr(0, is_mark ? text::decode_utf8(text).length : 0);
}

/// The number that groups of digits make, if it is at most `greatest`.
std::optional<std::uint64_t> value_of(std::string_view groups, std::uint64_t greatest)
{
    std::uint64_t value = 0;
    const bool is_number =
        !groups.starts_with('0') && absl::SimpleAtoi(without(groups, "."), &value);
    return is_number && value <= greatest ? std::optional{value} : std::nullopt;
}

/// Which dot parts the pid from the thread, where dots also part groups of three digits; or
/// `std::string_view::npos`.
std::size_t find_end_of_pid(std::string_view token)
{
    constexpr std::uint64_t greatest_pid = std::uint64_t{1} << 22;
    constexpr std::uint64_t greatest_address = std::uint64_t{1} << 48;
    constexpr std::size_t longest_pid = std::string_view{"4.194.304"}.size();
    std::vector<std::size_t> possible;
    for (std::size_t dot = token.find('.'); dot <= longest_pid; dot = token.find('.', dot + 1)) {
        const std::string_view thread = token.substr(dot + 1);
        // Only a number's first group can be short.
        if (thread.substr(0, thread.find('.')).size() != 3) {
            return dot;
        }
        if (value_of(thread, greatest_address) && value_of(token.substr(0, dot), greatest_pid)) {
            possible.push_back(dot);
        }
    }
    return possible.size() == 1 ? possible[0] : std::string_view::npos;
}

} // namespace

std::string with_decimal_point(std::string json)
{
    if (!json.ends_with('}') || json.size() < 2) {
        return json;
    }
    constexpr std::string_view key = "\"d\":";
    const std::size_t field = json.rfind(key);
    const std::size_t mark = field == std::string_view::npos
                                 ? std::string_view::npos
                                 : json.find_first_not_of(digits, field + key.size());
    const std::size_t fraction = json.find_last_not_of(digits, json.size() - 2) + 1;
    if (mark >= fraction || mark == field + key.size() || fraction == json.size() - 1) {
        return json;
    }
    const std::string_view spelling = std::string_view{json}.substr(mark, fraction - mark);
    constexpr std::size_t longest_character = 4;
    if (spelling == "," || (spelling.size() <= longest_character &&
                            std::ranges::none_of(spelling, absl::ascii_isascii))) {
        json.replace(mark, spelling.size(), ".");
    }
    return json;
}

std::optional<std::string> ungroup_thread(std::string_view token)
{
    // No locale has groups this long, so most tokens need no closer look.
    constexpr std::size_t long_run = 8;
    if (token.empty() ||
        (token.size() > long_run && is_digits(token.substr(token.size() - long_run)) &&
         token.find('x') == std::string_view::npos)) {
        return std::nullopt;
    }
    // libc++ writes the thread as a pointer, and does not group that.
    const std::size_t pointer = token.find(".0x");
    const std::string_view numbers = token.substr(0, pointer);
    const std::size_t other = numbers.find_first_not_of("0123456789.");
    const auto dots = std::ranges::count(token, '.');
    if (other == std::string_view::npos ? dots < 2 : dots != 1) {
        return std::nullopt;
    }
    const std::string_view mark =
        other == std::string_view::npos ? "." : group_mark_at(numbers.substr(other));
    if (mark.empty() || !is_digits(without(without(numbers, mark), "."))) {
        return std::nullopt;
    }
    const std::size_t dot = pointer != std::string_view::npos ? pointer
                            : other != std::string_view::npos ? token.find('.')
                                                              : find_end_of_pid(token);
    if (dot == std::string_view::npos) {
        return absl::StrReplaceAll({token.data(), token.size()}, {{".", ","}});
    }
    return without(token.substr(0, dot), mark) + '.' + without(token.substr(dot + 1), mark);
}

} // namespace babelcall::ouroboros
