#include "report/durations.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace babelcall::plugin {

void Durations::add(std::uint64_t ns)
{
    // Durations share a bucket when their length in bits and their first eight bits agree.
    const auto dropped_bits = static_cast<std::uint32_t>(std::bit_width(ns >> 8));
    Bucket& bucket = buckets_[dropped_bits << 8 | static_cast<std::uint32_t>(ns >> dropped_bits)];
    ++bucket.count;
    bucket.greatest = std::max(bucket.greatest, ns);
    ++count_;
    min_ = std::min(min_, ns);
}

void Durations::add(const Durations& other)
{
    for (const auto& [key, added] : other.buckets_) {
        Bucket& bucket = buckets_[key];
        bucket = {bucket.count + added.count, std::max(bucket.greatest, added.greatest)};
    }
    count_ += other.count_;
    min_ = std::min(min_, other.min_);
}

std::optional<Durations::Spread> Durations::spread() const
{
    if (count_ == 0) {
        return std::nullopt;
    }
    std::vector<Bucket> sorted;
    sorted.reserve(buckets_.size());
    for (const auto& [key, bucket] : buckets_) {
        sorted.push_back(bucket);
    }
    std::ranges::sort(sorted, {}, &Bucket::greatest);
    const auto percentile = [&](std::uint64_t percent) {
        const std::uint64_t rank = (count_ * percent + 99) / 100;
        auto bucket = sorted.begin();
        for (std::uint64_t seen = bucket->count; seen < rank; seen += bucket->count) {
            ++bucket;
        }
        return bucket->greatest;
    };
    return Spread{min_,           percentile(50),         percentile(95),
                  percentile(99), sorted.back().greatest, count_};
}

} // namespace babelcall::plugin
