#include "diff/collector.hpp"

#include <algorithm>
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

void ThreadVote::add(const analysis::Function* function, std::uint64_t time_ns)
{
    base::add_to(total_ns, time_ns);
    if (function == leader) {
        base::add_to(lead_ns, time_ns);
    } else if (time_ns > lead_ns) {
        leader = function;
        lead_ns = time_ns - lead_ns;
    } else {
        lead_ns -= time_ns;
    }
}

void Collector::vote(const analysis::Thread& thread, const analysis::Function* function,
                     std::uint64_t time_ns)
{
    ThreadVote& vote = base::grown_to(votes_, thread.index);
    vote.thread = &thread;
    vote.add(function, time_ns);
}

void Collector::on_end(const analysis::Span& span, const analysis::SpanEnd& end)
{
    tree_.on_end(span, end);
    if (span.is_call() && !span.is_resumed) {
        vote(*span.track->thread, span.function, end.self_ns);
    }
}

void Collector::on_process_end(const analysis::Process& process, const model::ProcessEnd& end)
{
    if (end.cpu_ns >= 0 && end.cpu_wait_ns >= 0) {
        ProcessorTime& sum = processor_times_[process.origin];
        sum.cpu_ns += static_cast<double>(end.cpu_ns);
        sum.wait_ns += static_cast<double>(end.cpu_wait_ns);
    }
}

void Collector::on_await(const analysis::Await& await)
{
    if (!has_awaits_) {
        return;
    }
    constexpr auto metric = static_cast<std::size_t>(analysis::Metric::Await);
    const auto time_ns = static_cast<double>(await.time_ns);
    squares_[{tree_.add(await).index, await.stack.back().line}].of_samples[metric] +=
        time_ns * time_ns / static_cast<double>(await.samples);
}

double Collector::late_ns(const model::Origin& origin) const
{
    const auto interval_us =
        static_cast<std::uint64_t>(std::max<std::int64_t>(origin.interval_us, 0));
    return origin.index < lengths_.size() ? lengths_[origin.index].late_ns(interval_us * 1000) : 0;
}

void Collector::on_sample(const analysis::PlacedSample& sample)
{
    const model::Origin& origin = *sample.track.thread->process->origin;
    const analysis::Site last = sample.stack.empty() ? analysis::Site{} : sample.stack.back();
    const analysis::Weights weights = analysis::Weights::of(sample);
    Squares& squares = squares_[{tree_.add(sample).index, last.line}];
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
    vote(*sample.track.thread, last.function, weights.time_ns);
    base::grown_to(lengths_, origin.index).add(weights.time_ns);
}

} // namespace babelcall::plugin::diff
