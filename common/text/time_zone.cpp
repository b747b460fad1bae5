#include "text/time_zone.hpp"

#include <ctime>

namespace babelcall::text {

TimeZone TimeZone::local()
{
    ::tzset();
    return {};
}

absl::CivilSecond TimeZone::civil_at(absl::Time time) const
{
    if (named_) {
        return absl::ToCivilSecond(time, *named_);
    }
    const std::time_t seconds = absl::ToTimeT(time);
    std::tm parts{};
    ::localtime_r(&seconds, &parts);
    return absl::CivilSecond{parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
                             parts.tm_hour,        parts.tm_min,     parts.tm_sec};
}

// Unlike `tm_gmtoff`, this counts the leap seconds of the `right/` zones.
absl::Duration TimeZone::offset_at(absl::Time time) const
{
    return absl::Seconds(civil_at(time) - absl::CivilSecond{} - absl::ToUnixSeconds(time));
}

TimeZone::Occurrence TimeZone::find(absl::CivilSecond civil) const
{
    // Whatever offset applies, it holds a day before or a day after.
    const absl::Time as_utc = absl::FromUnixSeconds(civil - absl::CivilSecond{});
    const absl::Time before = as_utc - offset_at(as_utc - absl::Hours(24));
    const absl::Time after = as_utc - offset_at(as_utc + absl::Hours(24));
    if (before == after || civil_at(after) != civil) {
        return {before};
    }
    return civil_at(before) == civil
               ? Occurrence{before, static_cast<int>(absl::ToInt64Seconds(after - before))}
               : Occurrence{after};
}

std::string TimeZone::format(const char* pattern, absl::Time time) const
{
    const auto offset = static_cast<int>(absl::ToInt64Seconds(offset_at(time)));
    return absl::FormatTime(pattern, time, absl::FixedTimeZone(offset));
}

} // namespace babelcall::text
