#pragma once

#include <cstdint>
#include <optional>

#include <absl/container/flat_hash_map.h>

namespace babelcall::plugin {

/// The spread of any number of durations, in at most 7,424 buckets.
class Durations {
public:
    struct Spread {
        std::uint64_t min;
        std::uint64_t p50;
        std::uint64_t p95;
        std::uint64_t p99;
        std::uint64_t max;
        std::uint64_t count;
    };

    void add(std::uint64_t ns);
    void add(const Durations& other);

    /// A percentile is a duration that was added, less than 1% above the one of nearest rank.
    std::optional<Spread> spread() const;

private:
    struct Bucket {
        std::uint64_t count = 0;
        std::uint64_t greatest = 0;
    };

    absl::flat_hash_map<std::uint32_t, Bucket> buckets_;
    std::uint64_t count_ = 0;
    std::uint64_t min_ = UINT64_MAX;
};

} // namespace babelcall::plugin
