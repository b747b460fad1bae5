#include "text/units.hpp"

#include <array>
#include <span>

#include <fmt/core.h>

#include "base/error.hpp"
#include "text/dates.hpp"
#include "text/escape.hpp"

namespace babelcall::text {
namespace {

std::string with_unit(std::uint64_t amount, double step, std::span<const char* const> units)
{
    auto value = static_cast<double>(amount);
    std::size_t unit = 0;
    for (; value >= step - 0.5 && unit + 1 < units.size(); ++unit) {
        value /= step;
    }
    const int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return fmt::format("{:.{}f} {}", value, decimals, units[unit]);
}

} // namespace

std::string human_duration(std::uint64_t ns)
{
    constexpr std::array units{"ns", "us", "ms", "s"};
    return with_unit(ns, 1000, units);
}

std::string human_bytes(std::uint64_t bytes)
{
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
    return with_unit(bytes, 1024, units);
}

std::string human_count(std::uint64_t count)
{
    std::string text = std::to_string(count);
    for (std::size_t end = text.size(); end > 3; end -= 3) {
        text.insert(end - 3, 1, ',');
    }
    return text;
}

std::string human_share(std::uint64_t part, std::uint64_t whole)
{
    const double share = whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
    return fmt::format("{:.1f}%", 100 * share);
}

std::uint64_t parse_duration(std::string_view parameter, const std::string& text)
{
    if (const auto nanoseconds = parse_seconds(text)) {
        return static_cast<std::uint64_t>(*nanoseconds);
    }
    absl::Duration duration;
    if (!absl::ParseDuration(text, &duration) || duration < absl::ZeroDuration()) {
        throw base::Error{"Parameter `{}` must be seconds, or have a unit as in \"5ms\" "
                          "(ns, us, ms, s, m, h), not `{}`",
                          parameter, excerpt(text)};
    }
    return static_cast<std::uint64_t>(absl::ToInt64Nanoseconds(duration));
}

} // namespace babelcall::text
