#include "report/durations.hpp"

#include <algorithm>
#include <bit>

namespace babelcall::plugin {
namespace {

/// Durations share a bucket when their length in bits and their first eight bits agree.
std::size_t bucket_of(std::uint64_t ns)
{
    const auto dropped_bits = static_cast<std::size_t>(std::bit_width(ns >> 8));
    return dropped_bits * 128 + static_cast<std::size_t>(ns >> dropped_bits);
}

} // namespace

void Durations::cover(std::uint64_t least, std::uint64_t greatest)
{
    min_ = std::min(min_, least);
    const std::size_t first = bucket_of(min_);
    buckets_.insert(buckets_.begin(), buckets_.empty() ? 0 : first_bucket_ - first, {});
    buckets_.resize(std::max(buckets_.size(), bucket_of(greatest) - first + 1));
    first_bucket_ = first;
}

void Durations::add_to_bucket(Bucket added)
{
    Bucket& bucket = buckets_[bucket_of(added.greatest) - first_bucket_];
    bucket = {bucket.count + added.count, std::max(bucket.greatest, added.greatest)};
    count_ += added.count;
}

void Durations::count_pending()
{
    if (pending_.empty()) {
        return;
    }
    cover(std::ranges::min(pending_), std::ranges::max(pending_));
    for (const std::uint64_t ns : pending_) {
        add_to_bucket({1, ns});
    }
    pending_.clear();
}

void Durations::add(const Durations& other)
{
    for (const std::uint64_t ns : other.pending_) {
        add(ns);
    }
    if (other.buckets_.empty()) {
        return;
    }
    cover(other.min_, other.buckets_.back().greatest);
    for (const Bucket& bucket : other.buckets_) {
        if (bucket.count > 0) {
            add_to_bucket(bucket);
        }
    }
}

std::optional<Durations::Spread> Durations::spread() const
{
    Durations all = *this;
    all.count_pending();
    if (all.count_ == 0) {
        return std::nullopt;
    }
    auto bucket = all.buckets_.begin();
    std::uint64_t seen = bucket->count;
    const auto next_percentile = [&](std::uint64_t percent) {
        while (seen < (all.count_ * percent + 99) / 100) {
            seen += (++bucket)->count;
        }
        return bucket->greatest;
    };
    return Spread{all.min_,
                  next_percentile(50),
                  next_percentile(95),
                  next_percentile(99),
                  all.buckets_.back().greatest,
                  all.count_};
}

} // namespace babelcall::plugin
