#pragma once

#include <cstdint>
#include <limits>

namespace babelcall::base {

inline std::int64_t saturating_add(std::int64_t left, std::int64_t right)
{
    using Limits = std::numeric_limits<std::int64_t>;
    std::int64_t sum = 0;
    if (__builtin_add_overflow(left, right, &sum)) {
        return right > 0 ? Limits::max() : Limits::min();
    }
    return sum;
}

/// Adds to a total that stops at its greatest value, since a trace may hold any duration.
constexpr void add_to(std::uint64_t& total, std::uint64_t amount)
{
    if (__builtin_add_overflow(total, amount, &total)) {
        total = UINT64_MAX;
    }
}

} // namespace babelcall::base
