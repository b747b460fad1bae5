#pragma once

#include <cstddef>

// doc/limits.md states these.
namespace babelcall::mojo::limits {

inline constexpr std::size_t string_bytes = std::size_t{1} << 20;
inline constexpr std::size_t stack_depth = 250'000;
/// Frames, waiters and task reports that one sample carries for its tasks.
inline constexpr std::size_t task_items = 2'000'000;
/// Distinct frames and strings, keys, and each thread's last stack.
inline constexpr std::size_t table_bytes = std::size_t{512} << 20;

} // namespace babelcall::mojo::limits
