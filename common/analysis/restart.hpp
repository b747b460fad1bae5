#pragma once

#include <cstdint>
#include <string_view>

#include "analysis/spans.hpp"
#include "base/time.hpp"

// A program that crashes and starts again may get the same pid, as it does in a container. Few
// recordings say so. The sign is that its outermost function begins again after a silence.
namespace babelcall::analysis {

inline constexpr std::uint64_t least_restart_ns = 10 * base::ns_per_ms;

inline bool is_entry_point(std::string_view function)
{
    return function == "main" || function.ends_with(".main") || function.ends_with(".Main");
}

/// `root` is the outermost of a thread's `depth` open calls. The likelier that the entry is mere
/// recursion, the longer the silence must be.
inline bool shows_restart(const model::CallEntry& entry, std::uint64_t silence_ns, const Span& root,
                          std::size_t depth)
{
    const bool repeats_call = depth > 1 && entry.args == root.args && entry.kwargs == root.kwargs;
    return entry.function == root.function->name &&
           silence_ns >= (is_entry_point(entry.function) ? least_restart_ns
                          : repeats_call                 ? base::ns_per_second
                                                         : 3600 * base::ns_per_second);
}

} // namespace babelcall::analysis
