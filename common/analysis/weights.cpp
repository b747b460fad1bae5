#include "analysis/weights.hpp"

#include <array>

#include "text/units.hpp"

namespace babelcall::analysis {

std::string_view name_of(Metric metric)
{
    return std::array{"time", "cpu", "memory", "gc", "await"}.at(static_cast<std::size_t>(metric));
}

std::string_view title_of(Metric metric)
{
    return std::array{"Time", "CPU time", "Memory allocated", "Time in garbage collection",
                      "Time awaited"}
        .at(static_cast<std::size_t>(metric));
}

std::string human_amount(std::uint64_t weight, Metric metric)
{
    return metric == Metric::Memory ? text::human_bytes(weight) : text::human_duration(weight);
}

bool has_metric(const model::Origin& origin, bool is_sampled, Metric metric)
{
    if (!is_sampled || metric == Metric::Await) {
        return metric == Metric::Time;
    }
    if (origin.mode == model::Mode::Full || origin.mode == model::Mode::Unknown) {
        return true;
    }
    return metric == Metric::Cpu
               ? knows_idleness(origin)
               : (metric == Metric::Memory) == (origin.mode == model::Mode::Memory);
}

std::string_view what_is_missing(Metric metric)
{
    constexpr std::array what{
        "times: it is a memory profile, which takes metric=\"memory\"",
        "CPU times: only profiles in CPU and full modes have them, and recordings with --waits",
        "memory figures: only profiles in memory and full modes have them",
        "garbage collection times: only profiles with times have them",
        "tasks that wait: only profiles of asyncio have them, in MOJO 4 or by echion, in wall and "
        "full modes",
    };
    return what.at(static_cast<std::size_t>(metric));
}

std::uint64_t Weights::in(Metric metric) const
{
    switch (metric) {
    case Metric::Time:
        return time_ns;
    case Metric::Cpu:
        return cpu_ns;
    case Metric::Memory:
        return allocated_bytes;
    case Metric::Await:
        return await_ns;
    default:
        return gc_ns;
    }
}

} // namespace babelcall::analysis
