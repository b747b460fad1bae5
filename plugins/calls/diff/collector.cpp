#include "diff/collector.hpp"

#include <bit>

#include "base/grown_to.hpp"

namespace babelcall::plugin::diff {

void SampleLengths::add(std::uint64_t time_ns)
{
    const auto dropped_bits = std::bit_width(time_ns >> 4);
    Bucket& bucket = buckets_[time_ns >> dropped_bits << dropped_bits];
    ++bucket.count;
    bucket.time_ns += static_cast<double>(time_ns);
    ++count_;
}

double SampleLengths::late_ns(std::uint64_t interval_ns) const
{
    constexpr std::uint64_t fewest_samples = 100;
    if (count_ < fewest_samples) {
        return 0;
    }
    // The usual length is the lower quartile, since most samples may be late.
    double usual_ns = 0;
    double late = 0;
    std::uint64_t shorter = 0;
    for (const auto& [length, bucket] : buckets_) {
        const auto count = static_cast<double>(bucket.count);
        if (shorter <= count_ / 4) {
            usual_ns = std::max(bucket.time_ns / count, static_cast<double>(interval_ns));
        } else if (bucket.time_ns > 2 * usual_ns * count) {
            late += bucket.time_ns - usual_ns * count;
        }
        shorter += bucket.count;
    }
    return late;
}

double Collector::late_ns(const model::Origin& origin) const
{
    const auto interval_us =
        static_cast<std::uint64_t>(std::max<std::int64_t>(origin.interval_us, 0));
    return origin.index < lengths_.size() ? lengths_[origin.index].late_ns(interval_us * 1000) : 0;
}

void Collector::on_sample(const analysis::PlacedSample& sample)
{
    tree_.on_sample(sample);
    const model::Origin& origin = *sample.track.thread->process->origin;
    const analysis::Site last = sample.stack.empty() ? analysis::Site{} : sample.stack.back();
    const analysis::Weights weights = analysis::Weights::of(sample);
    Squares& squares = squares_[{&origin, last.function, last.line}];
    // Several of the scheduler's time slices. A longer stay is the program's own doing.
    constexpr std::uint64_t longest_burst_ns = 20'000'000;
    if (sample.begin > squares.latest_end || squares.latest_burst.time_ns >= longest_burst_ns) {
        squares.latest_burst = {};
    }
    for (std::size_t index = 0; index < squares.of_samples.size(); ++index) {
        const auto metric = static_cast<analysis::Metric>(index);
        const auto weight = static_cast<double>(weights.in(metric));
        const auto so_far = static_cast<double>(squares.latest_burst.in(metric));
        squares.of_samples.at(index) += weight * weight;
        squares.of_bursts.at(index) += weight * (weight + 2 * so_far);
    }
    squares.latest_burst.add(weights);
    squares.latest_end = sample.end;
    base::grown_to(lengths_, origin.index).add(weights.time_ns);
}

} // namespace babelcall::plugin::diff
