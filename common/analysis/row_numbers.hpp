#pragma once

#include <cstdint>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "analysis/spans.hpp"

namespace babelcall::analysis {

/// Numbers the rows of a timeline from 1. Viewers sort by these numbers, so a thread's sampled and
/// traced rows get two that follow each other.
class RowNumbers {
public:
    /// Call this once for each track.
    std::uint32_t claim(const Track& track);

private:
    struct Spare {
        std::uint32_t number;
        bool is_for_samples;
    };

    std::uint32_t latest_ = 0;
    /// By pid and the system's id of the thread.
    absl::flat_hash_map<std::pair<std::int64_t, std::uint32_t>, Spare> spares_;
};

} // namespace babelcall::analysis
