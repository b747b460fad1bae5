#pragma once

#include <cstddef>

// doc/limits.md states these.
namespace babelcall::ouroboros::limits {

inline constexpr std::size_t line_bytes = std::size_t{32} << 20;
inline constexpr std::size_t json_depth = 256;
inline constexpr std::size_t open_calls = 1'000'000;
/// Ids, function names and thread tokens of the open calls, together.
inline constexpr std::size_t open_call_bytes = std::size_t{256} << 20;

} // namespace babelcall::ouroboros::limits
