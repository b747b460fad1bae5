#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <absl/time/time.h>

#include "text/time_zone.hpp"

namespace babelcall::text {

/// An ISO 8601 date and time, as written.
struct DateTime {
    absl::CivilSecond civil;
    std::int64_t fraction_ns = 0;
    int decimals = 0;
    std::optional<int> utc_offset_seconds;
};

/// Reads `YYYY-MM-DD[Thh:mm[:ss[.f]]][Z|±hh[:mm]]`, from 1969-12-31 to 2260. A space may stand
/// for `T`.
std::optional<DateTime> parse_date_time(std::string_view text);
bool is_date_of_any_year(std::string_view text);

/// Reads decimal seconds, such as `12.5` or `2e-06`, as nanoseconds.
std::optional<std::int64_t> parse_seconds(std::string_view text);

/// Reads an IANA name, `local` or an offset such as `+03:00`. No name means local time.
TimeZone load_time_zone(const std::optional<std::string>& name);

/// Reads a parameter that holds a date and time, as nanoseconds since the Unix epoch.
std::int64_t parse_instant(std::string_view parameter, std::string_view text, TimeZone zone);

} // namespace babelcall::text
