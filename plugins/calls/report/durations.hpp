#pragma once

#include <cstdint>
#include <optional>
#include <vector>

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

    void add(std::uint64_t ns)
    {
        pending_.push_back(ns);
        if (pending_.size() == most_pending) {
            count_pending();
        }
    }
    void add(const Durations& other);

    /// A percentile is a duration that was added, less than 1% above the one of nearest rank.
    std::optional<Spread> spread() const;

private:
    /// Counting many at once keeps the buckets in the cache, and spares rare functions having any.
    static constexpr std::size_t most_pending = 512;

    struct Bucket {
        std::uint64_t count = 0;
        std::uint64_t greatest = 0;
    };

    void count_pending();
    /// Makes the buckets reach from one duration to another.
    void cover(std::uint64_t least, std::uint64_t greatest);
    void add_to_bucket(Bucket added);

    std::vector<std::uint64_t> pending_;
    /// From that of `min_` on.
    std::vector<Bucket> buckets_;
    std::size_t first_bucket_ = 0;
    std::uint64_t count_ = 0;
    std::uint64_t min_ = UINT64_MAX;
};

} // namespace babelcall::plugin
