#pragma once

#include <optional>
#include <string>

#include <absl/time/time.h>

namespace babelcall::text {

/// A zone that the user has named, or the local one. That is the C library's, as it is for the
/// programs that wrote our inputs: Abseil takes a POSIX rule in `TZ` for UTC.
class TimeZone {
public:
    /// When a date and time of day occurs.
    struct Occurrence {
        absl::Time first;
        /// In the hour that daylight saving repeats, how much later it occurs again; else 0.
        int repeat_seconds = 0;
    };

    static TimeZone local();
    explicit TimeZone(absl::TimeZone named) : named_{named} {}

    absl::CivilSecond civil_at(absl::Time time) const;
    /// A time that daylight saving skips is read with the offset before the change.
    Occurrence find(absl::CivilSecond civil) const;
    /// `pattern` is that of absl::FormatTime.
    std::string format(const char* pattern, absl::Time time) const;

private:
    TimeZone() = default;

    absl::Duration offset_at(absl::Time time) const;

    std::optional<absl::TimeZone> named_;
};

} // namespace babelcall::text
