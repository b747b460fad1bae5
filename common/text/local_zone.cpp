#include "text/local_zone.hpp"

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <map>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/time.hpp"

namespace babelcall::text {
namespace {

constexpr std::time_t week = std::time_t{7} * 24 * 3600;

/// Unlike `tm_gmtoff`, this counts the leap seconds of the `right/` zones.
std::time_t offset_at(std::time_t time)
{
    std::tm local{};
    ::localtime_r(&time, &local);
    const absl::CivilSecond civil{local.tm_year + 1900, local.tm_mon + 1, local.tm_mday,
                                  local.tm_hour,        local.tm_min,     local.tm_sec};
    return civil - absl::CivilSecond{} - time;
}

void append_big_endian(std::string& out, std::int64_t value, int bytes)
{
    while (bytes-- > 0) {
        out += static_cast<char>(value >> (8 * bytes));
    }
}

/// The C library's changes of offset, as a zone file (RFC 8536).
std::string describe_local_zone()
{
    constexpr std::time_t end = base::latest_time / base::ns_per_second;
    std::vector<std::time_t> offsets{offset_at(-week)};
    std::string times;
    std::string types;
    for (std::time_t time = -week, offset = offsets[0]; time < end;) {
        std::time_t later = time + week;
        if (offset_at(later) != offset) {
            while (later - time > 1) {
                const std::time_t middle = time + (later - time) / 2;
                (offset_at(middle) == offset ? time : later) = middle;
            }
            offset = offset_at(later);
            if (std::ranges::count(offsets, offset) == 0) {
                offsets.push_back(offset);
            }
            append_big_endian(times, later, 8);
            types += static_cast<char>(std::ranges::find(offsets, offset) - offsets.begin());
        }
        time = later;
    }
    // An empty block for old readers comes first. Each header ends in six counts.
    const std::string header = "TZif2" + std::string(27, '\0');
    std::string file = header + std::string(12, '\0') + header;
    for (const std::int64_t count : {std::ssize(types), std::ssize(offsets), std::ptrdiff_t{1}}) {
        append_big_endian(file, count, 4);
    }
    file += times + types;
    for (const std::time_t offset : offsets) {
        append_big_endian(file, offset, 4);
        file.append(2, '\0');
    }
    return file + '\0' + "\n\n";
}

absl::TimeZone load_from_c_library()
{
    // Abseil reads only files, and remembers them by name, so this one stays open.
    const int file = ::memfd_create("zone", MFD_CLOEXEC);
    const std::string content = describe_local_zone();
    absl::TimeZone zone;
    if (::write(file, content.data(), content.size()) < 0 ||
        !absl::LoadTimeZone(fmt::format("/proc/self/fd/{}", file), &zone)) {
        throw base::Error{"Cannot use the local time zone; set TZ to a name such as Europe/Paris"};
    }
    return zone;
}

} // namespace

absl::TimeZone local_time_zone()
{
    // Abseil gives UTC for what it cannot read: a POSIX rule such as `CET-1CEST,M3.5.0,M10.5.0/3`,
    // or a zone with leap seconds.
    const absl::TimeZone zone = absl::LocalTimeZone();
    const std::time_t now = std::time(nullptr);
    ::tzset();
    if (zone != absl::UTCTimeZone() || (offset_at(now) == 0 && offset_at(now + 17 * week) == 0 &&
                                        offset_at(now + 35 * week) == 0)) {
        return zone;
    }
    thread_local std::map<std::string, absl::TimeZone> by_variable;
    const char* const variable = std::getenv("TZ");
    const std::string key = variable ? variable : "";
    if (!by_variable.contains(key)) {
        by_variable.emplace(key, load_from_c_library());
    }
    return by_variable.at(key);
}

} // namespace babelcall::text
