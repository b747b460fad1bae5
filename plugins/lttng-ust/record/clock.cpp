#include "clock.hpp"

#include <ctime>
#include <fstream>
#include <string>

#include "base/time.hpp"

namespace babelcall::record {
namespace {

std::int64_t read_clock(clockid_t clock)
{
    timespec now{};
    ::clock_gettime(clock, &now);
    return now.tv_sec * base::ns_per_second + now.tv_nsec;
}

/// Zero on other processors.
std::int64_t read_cycles()
{
#ifdef __x86_64__
    return static_cast<std::int64_t>(__builtin_ia32_rdtsc());
#else
    return 0;
#endif
}

/// Reads two scales at one instant. An interrupt may come between them, so it takes the best try.
template <typename Outer, typename Inner>
std::pair<std::int64_t, std::int64_t> read_together(Outer read_outer, Inner read_inner)
{
    constexpr int tries = 5;
    std::pair<std::int64_t, std::int64_t> best;
    std::int64_t least_doubt = INT64_MAX;
    for (int i = 0; i < tries; ++i) {
        const std::int64_t before = read_outer();
        const std::int64_t inner = read_inner();
        if (const std::int64_t doubt = read_outer() - before; doubt < least_doubt) {
            least_doubt = doubt;
            best = {before + doubt / 2, inner};
        }
    }
    return best;
}

} // namespace

bool cycles_are_reliable()
{
    std::string source;
    std::ifstream{"/sys/devices/system/clocksource/clocksource0/current_clocksource"} >> source;
    return source == "tsc" && read_cycles() != 0;
}

std::int64_t read_monotonic_clock()
{
    return read_clock(CLOCK_MONOTONIC);
}

std::int64_t read_clock_offset()
{
    const auto [monotonic, real] =
        read_together(read_monotonic_clock, [] { return read_clock(CLOCK_REALTIME); });
    return real - monotonic;
}

Moment read_moment(bool with_cycles)
{
    if (!with_cycles) {
        return {0, read_monotonic_clock()};
    }
    const auto [cycles, time] = read_together(read_cycles, read_monotonic_clock);
    return {static_cast<std::uint64_t>(cycles), time};
}

} // namespace babelcall::record
