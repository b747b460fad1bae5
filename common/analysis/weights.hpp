#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "analysis/spans.hpp"
#include "base/arithmetic.hpp"

namespace babelcall::analysis {

enum class Metric : std::uint8_t { Time, Cpu, Memory, Gc, Await };
inline constexpr std::size_t metric_count = 5;

std::string_view name_of(Metric metric);
/// As in `CPU time`.
std::string_view title_of(Metric metric);
/// A weight with its unit.
std::string human_amount(std::uint64_t weight, Metric metric);

/// Whether a profile marks its idle samples, or leaves them out.
inline bool knows_idleness(const model::Origin& origin)
{
    return origin.mode != model::Mode::Wall && origin.mode != model::Mode::Memory;
}

/// Whether the samples, or the calls, of this input can be weighed so.
bool has_metric(const model::Origin& origin, bool is_sampled, Metric metric);
/// Follows "has no": what an input without the metric lacks, and which inputs have it.
std::string_view what_is_missing(Metric metric);

/// Every metric of some samples. Calls have only a time, and its part outside waits.
struct Weights {
    std::uint64_t samples = 0;
    std::uint64_t time_ns = 0;
    /// Parts of the time.
    std::uint64_t gc_ns = 0;
    std::uint64_t idle_ns = 0;
    std::uint64_t allocated_bytes = 0;
    std::uint64_t released_bytes = 0;
    /// The time that is not idle, where the input tells; else 0.
    std::uint64_t cpu_ns = 0;
    /// The time of tasks that wait. It is no part of the time, and has no samples.
    std::uint64_t await_ns = 0;

    static Weights of(const PlacedSample& sample)
    {
        const std::uint64_t time_ns = sample.time_ns();
        const bool is_busy =
            !sample.record.idle && knows_idleness(*sample.track.thread->process->origin);
        return {1,
                time_ns,
                sample.record.gc ? time_ns : 0,
                sample.record.idle ? time_ns : 0,
                sample.allocated_bytes(),
                sample.released_bytes(),
                is_busy ? time_ns : 0};
    }

    void add(const Weights& other)
    {
        samples += other.samples;
        base::add_to(time_ns, other.time_ns);
        base::add_to(gc_ns, other.gc_ns);
        base::add_to(idle_ns, other.idle_ns);
        base::add_to(allocated_bytes, other.allocated_bytes);
        base::add_to(released_bytes, other.released_bytes);
        base::add_to(cpu_ns, other.cpu_ns);
        base::add_to(await_ns, other.await_ns);
    }

    /// Nanoseconds or bytes. It means something only for inputs that have the metric.
    std::uint64_t in(Metric metric) const;
};

} // namespace babelcall::analysis
