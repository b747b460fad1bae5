#pragma once

#include <algorithm>
#include <cstdint>

namespace babelcall::record {

/// One instant, by the processor's counter and by the monotonic clock.
struct Moment {
    std::uint64_t cycles = 0;
    std::int64_t time = 0;
};

/// The recorder reads all programs' records up to one moment, and then up to the next.
struct Round {
    Moment begin;
    Moment end;
};

/// Places one process's ticks within a round.
///
/// A record may be published just after the round of its ticks. Its hook was then still running as
/// the next round began, so that is a true time for it too.
class TickScale {
public:
    /// `clock_shift` is how far the process's monotonic clock is ahead of ours.
    TickScale(const Round& round, bool ticks_are_cycles, std::int64_t clock_shift)
        : round_{round}, end_ticks_{ticks_are_cycles ? round.end.cycles
                                                     : static_cast<std::uint64_t>(round.end.time) +
                                                           static_cast<std::uint64_t>(clock_shift)}
    {
        if (ticks_are_cycles) {
            const auto cycles = static_cast<std::int64_t>(round.end.cycles - round.begin.cycles);
            ns_per_tick_ = cycles > 0 ? static_cast<double>(round.end.time - round.begin.time) /
                                            static_cast<double>(cycles)
                                      : 0;
        }
    }

    /// How many ticks before the round's end these are. Only their low `64 - lost_bits` bits count.
    std::int64_t age_of(std::uint64_t ticks, unsigned lost_bits = 0) const
    {
        return static_cast<std::int64_t>((end_ticks_ - ticks) << lost_bits) >> lost_bits;
    }

    std::int64_t time_at(std::int64_t age) const
    {
        const auto length = static_cast<double>(round_.end.time - round_.begin.time);
        return round_.end.time - static_cast<std::int64_t>(std::clamp(
                                     static_cast<double>(age) * ns_per_tick_, 0.0, length));
    }

private:
    Round round_;
    std::uint64_t end_ticks_;
    double ns_per_tick_ = 1;
};

} // namespace babelcall::record
