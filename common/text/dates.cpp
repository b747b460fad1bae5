#include "text/dates.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "base/time.hpp"
#include "text/clean.hpp"
#include "text/escape.hpp"

namespace babelcall::text {
namespace {

bool starts_with_digit(std::string_view text)
{
    return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

bool take(std::string_view& text, std::string_view alternatives)
{
    if (text.empty() || alternatives.find(text[0]) == std::string_view::npos) {
        return false;
    }
    text.remove_prefix(1);
    return true;
}

bool take_number(std::string_view& text, int digits, int& value)
{
    for (value = 0; digits > 0; --digits) {
        if (!starts_with_digit(text)) {
            return false;
        }
        value = value * 10 + (text[0] - '0');
        text.remove_prefix(1);
    }
    return true;
}

/// Takes the digits after a decimal mark, as nanoseconds.
std::int64_t take_fraction(std::string_view& text, int& decimals)
{
    static constexpr std::array weights{100'000'000, 10'000'000, 1'000'000, 100'000, 10'000,
                                        1'000,       100,        10,        1};
    std::int64_t fraction = 0;
    std::size_t count = 0;
    for (; count < text.size() && text[count] >= '0' && text[count] <= '9'; ++count) {
        fraction += count < weights.size() ? weights[count] * (text[count] - '0') : 0;
    }
    text.remove_prefix(count);
    decimals = static_cast<int>(count);
    return fraction;
}

std::optional<int> parse_utc_offset(std::string_view text)
{
    if (text == "Z" || text == "z" || text == "UTC") {
        return 0;
    }
    const int sign = text.starts_with('-') ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    if (!take(text, "+-") || !take_number(text, text.size() == 1 ? 1 : 2, hours)) {
        return {};
    }
    if ((take(text, ":") || !text.empty()) && !take_number(text, 2, minutes)) {
        return {};
    }
    if (!text.empty() || hours > 23 || minutes > 59) {
        return {};
    }
    return sign * (hours * 3600 + minutes * 60);
}

std::optional<DateTime> parse_any_year(std::string_view text)
{
    int year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0;
    if (!take_number(text, 4, year) || !take(text, "-") || !take_number(text, 2, month) ||
        !take(text, "-") || !take_number(text, 2, day)) {
        return {};
    }
    DateTime result;
    if (take(text, "Tt ")) {
        if (!take_number(text, 2, hour) || !take(text, ":") || !take_number(text, 2, minute)) {
            return {};
        }
        if (take(text, ":")) {
            if (!take_number(text, 2, second)) {
                return {};
            }
            if (take(text, ".,")) {
                result.fraction_ns = take_fraction(text, result.decimals);
            }
        }
        take(text, " ");
        if (!text.empty() && !(result.utc_offset_seconds = parse_utc_offset(text))) {
            return {};
        }
    } else if (!text.empty()) {
        return {};
    }
    const absl::CivilDay date{year, month, day};
    if (date.month() != month || date.day() != day || hour > 23 || minute > 59 || second > 60) {
        return {};
    }
    result.civil = absl::CivilSecond{year, month, day, hour, minute, second};
    return result;
}

} // namespace

std::optional<DateTime> parse_date_time(std::string_view text)
{
    // West of Greenwich, the epoch falls on the last day of 1969.
    const auto found = parse_any_year(text);
    return found && found->civil >= absl::CivilDay{1969, 12, 31} && found->civil.year() <= 2260
               ? found
               : std::nullopt;
}

bool is_date_of_any_year(std::string_view text)
{
    return parse_any_year(text).has_value();
}

std::optional<std::int64_t> parse_seconds(std::string_view text)
{
    constexpr std::int64_t most_seconds = base::latest_time / base::ns_per_second;
    // Plain decimals are read exactly, which a double cannot do for long durations.
    std::string_view rest = text;
    std::int64_t whole = 0;
    for (; starts_with_digit(rest) && whole < most_seconds; rest.remove_prefix(1)) {
        whole = whole * 10 + (rest[0] - '0');
    }
    const bool has_whole = rest.size() < text.size();
    int decimals = 0;
    const std::int64_t fraction = take(rest, ".") ? take_fraction(rest, decimals) : 0;
    if (has_whole && rest.empty() && whole < most_seconds && decimals <= 9) {
        return whole * base::ns_per_second + fraction;
    }
    double seconds = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, seconds);
    if (error != std::errc{} || stop != end || !(seconds >= 0) ||
        seconds >= static_cast<double>(most_seconds)) {
        return {};
    }
    return std::llround(seconds * base::ns_per_second);
}

TimeZone load_time_zone(const std::optional<std::string>& name)
{
    if (!name || *name == "local") {
        return TimeZone::local();
    }
    const std::string_view text = *name;
    if (const auto offset = parse_utc_offset(text.starts_with("UTC") ? text.substr(3) : text)) {
        return TimeZone{absl::FixedTimeZone(*offset)};
    }
    absl::TimeZone zone;
    if (text.empty() || !absl::LoadTimeZone(*name, &zone)) {
        throw base::Error{
            "Unknown time zone `{}`: give an IANA name such as \"Europe/Paris\", or an "
            "offset such as \"+03:00\"",
            excerpt(text)};
    }
    return TimeZone{zone};
}

std::int64_t parse_instant(std::string_view parameter, std::string_view text, TimeZone zone)
{
    if (const auto written = parse_date_time(text)) {
        if (written->utc_offset_seconds) {
            zone = TimeZone{absl::FixedTimeZone(*written->utc_offset_seconds)};
        }
        const std::int64_t time = absl::ToUnixNanos(zone.find(written->civil).first);
        if (time >= 0) {
            return time + written->fraction_ns;
        }
    }
    throw base::Error{"Parameter `{}` must be an ISO 8601 date and time from 1970 to 2260, such as "
                      "\"2026-08-28T23:39:45.166Z\", not `{}`",
                      parameter, excerpt(text)};
}

} // namespace babelcall::text
