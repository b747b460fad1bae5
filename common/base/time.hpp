#pragma once

#include <cstdint>

namespace babelcall::base {

inline constexpr std::int64_t ns_per_us = 1'000;
inline constexpr std::int64_t ns_per_ms = 1'000'000;
inline constexpr std::int64_t ns_per_second = 1'000'000'000;
/// Early in 2261. Babeltrace's signed nanoseconds end a year later.
inline constexpr std::int64_t latest_time = 9'183'110'400 * ns_per_second;

/// The time from `begin` to `end`, which is not before it.
constexpr std::uint64_t elapsed(std::int64_t begin, std::int64_t end)
{
    return static_cast<std::uint64_t>(end) - static_cast<std::uint64_t>(begin);
}

} // namespace babelcall::base
