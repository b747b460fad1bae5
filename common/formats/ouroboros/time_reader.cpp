#include "formats/ouroboros/time_reader.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "base/time.hpp"
#include "text/dates.hpp"

namespace babelcall::ouroboros {
namespace {

constexpr std::size_t second_length = std::string_view{"2026-08-28T23:39:45."}.size();

std::int32_t resolution_of(int decimals)
{
    std::int32_t resolution = base::ns_per_second;
    for (; decimals > 0 && resolution > 1; --decimals) {
        resolution /= 10;
    }
    return resolution;
}

} // namespace

std::optional<RecordedTime> TimeReader::read(std::string_view& text, TextBlock& block)
{
    if (text.size() == second_length + 3 && !cached_second_.empty() &&
        std::memcmp(text.data(), cached_second_.data(), second_length) == 0) {
        const auto digit = [&](std::size_t i) {
            return static_cast<unsigned>(text[second_length + i] - '0');
        };
        if (digit(0) < 10 && digit(1) < 10 && digit(2) < 10) {
            RecordedTime time = cached_time_;
            time.instant += (digit(0) * 100 + digit(1) * 10 + digit(2)) * base::ns_per_ms;
            return time;
        }
    }
    return read_any(text, block);
}

std::optional<RecordedTime> TimeReader::read_any(std::string_view& text, TextBlock& block)
{
    if (constexpr std::string_view prefix = "uptime+"; text.starts_with(prefix)) {
        const auto uptime = text::parse_seconds(text.substr(prefix.size()));
        if (!uptime || *uptime > base::latest_time - boot_time_) {
            return {};
        }
        const std::size_t decimals = text.size() - std::min(text.find('.'), text.size() - 1) - 1;
        return RecordedTime{boot_time_ + *uptime,
                            resolution_of(static_cast<int>(std::min<std::size_t>(decimals, 9)))};
    }

    const auto written = text::parse_date_time(text);
    if (!written) {
        return {};
    }
    const auto found =
        written->utc_offset_seconds
            ? text::TimeZone{absl::FixedTimeZone(*written->utc_offset_seconds)}.find(written->civil)
            : zone_.find(written->civil);
    if (written->civil.year() < 1970 && found.first < absl::UnixEpoch()) {
        return {};
    }
    // A board with no clock starts at 1970 local time, which east of Greenwich is before the epoch.
    const std::int64_t second = absl::ToUnixNanos(found.first);
    const RecordedTime time{second + written->fraction_ns, resolution_of(written->decimals),
                            found.repeat_seconds};

    std::string usual = absl::FormatCivilTime(
        written->utc_offset_seconds ? zone_.civil_at(found.first) : written->civil);
    if (written->decimals > 0) {
        usual += fmt::format(".{:09}", written->fraction_ns);
        usual.resize(std::max(second_length + 3, usual.find_last_not_of('0') + 1));
    }
    if (usual != text) {
        text = block.keep(usual);
    } else if (written->decimals == 3) {
        cached_second_ = text.substr(0, second_length);
        cached_time_ = {second, time.resolution, time.repeat_seconds};
    }
    return time;
}

} // namespace babelcall::ouroboros
