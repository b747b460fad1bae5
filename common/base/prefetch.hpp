#pragma once

#include <cstddef>

namespace babelcall::base {

/// Starts loading memory into the cache. Null is ignored. Unless this and its callers are inlined,
/// GCC drops them as having no effect.
[[gnu::always_inline]] inline void prefetch(const void* start, std::size_t size)
{
    constexpr std::size_t cache_line = 64;
    for (std::size_t byte = 0; start && byte < size; byte += cache_line) {
        __builtin_prefetch(static_cast<const char*>(start) + byte);
    }
}

} // namespace babelcall::base
