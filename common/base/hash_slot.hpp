#pragma once

#include <cstddef>
#include <cstdint>

namespace babelcall::base {

/// Spreads keys over 2^bits slots, by Fibonacci hashing. Only for where a collision is harmless.
constexpr std::size_t slot_of(std::uint64_t key, unsigned bits)
{
    return static_cast<std::size_t>(key * 0x9e37'79b9'7f4a'7c15 >> (64 - bits));
}

} // namespace babelcall::base
