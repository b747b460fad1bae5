#pragma once

#include <cstdint>
#include <limits>

namespace babelcall::ouroboros {

/// Records are numbered in file order. This number stands for none.
inline constexpr std::uint64_t no_record = std::numeric_limits<std::uint64_t>::max();

struct Thread;

/// A call, from when its entry is read until its exit has left the timeline. It fills one
/// cache line.
struct alignas(64) Call {
    Thread* thread = nullptr;
    std::uint64_t entry = no_record;
    std::uint64_t exit = no_record;
    /// Set once the entry has left the timeline, with the lane and time that it got.
    bool has_begun = false;
    std::uint32_t lane = 0;
    std::int64_t begin_time = 0;
    /// Its neighbours among the lane's open calls.
    Call* outer = nullptr;
    Call* inner = nullptr;
};

} // namespace babelcall::ouroboros
