#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/ouroboros/line_splitter.hpp"
#include "text/time_zone.hpp"

namespace babelcall::ouroboros {

/// What a record's `t` says, in nanoseconds.
struct RecordedTime {
    /// Since the Unix epoch.
    std::int64_t instant = 0;
    /// The worth of the last digit written; 0 if the record has no time.
    std::int32_t resolution = 0;
    /// In the hour that daylight saving repeats, the seconds to the same time's second coming.
    std::int32_t repeat_seconds = 0;
};

/// Reads the `t` of records.
class TimeReader {
public:
    TimeReader(text::TimeZone zone, std::int64_t boot_time) : zone_{zone}, boot_time_{boot_time} {}

    /// Also brings `text` to Ouroboros's own form: local time with three decimals, or more if
    /// they are not zero. Whole seconds and `uptime+` times stay as they are.
    std::optional<RecordedTime> read(std::string_view& text, TextBlock& block);

private:
    std::optional<RecordedTime> read_any(std::string_view& text, TextBlock& block);

    text::TimeZone zone_;
    std::int64_t boot_time_;
    /// The last usual time, up to its decimal point, and its meaning.
    std::string cached_second_;
    RecordedTime cached_time_;
};

} // namespace babelcall::ouroboros
