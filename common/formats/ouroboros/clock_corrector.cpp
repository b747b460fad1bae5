#include "formats/ouroboros/clock_corrector.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/arithmetic.hpp"
#include "base/time.hpp"

namespace babelcall::ouroboros {
namespace {

constexpr std::int64_t one_second = base::ns_per_second;
/// A writer reads the clock, and then may wait this long to append. 199 ms has been seen.
constexpr std::int64_t usual_lag = 250 * base::ns_per_ms;
/// An entry that is further behind another thread's means that the clock stepped back.
constexpr std::int64_t greatest_lag = one_second;

std::int64_t shifted(std::int64_t time, std::int64_t shift)
{
    return std::min(base::saturating_add(time, shift), base::latest_time);
}

/// Notes an entry that is behind, and returns the shift if it shows that the clock was set back.
///
/// A writer reads the clock, renders the arguments, and then writes. Calls that the rendering makes
/// are written first, so late entries come in falling time. Only a clock runs on from behind.
std::optional<std::int64_t> confirm_step(std::optional<Suspect>& suspect, Suspect entry)
{
    if (suspect && entry.written > suspect->written) {
        const std::int64_t shift = suspect->shift;
        suspect.reset();
        return shift;
    }
    suspect = entry;
    return std::nullopt;
}

} // namespace

std::int64_t ClockCorrector::correct(const RecordedTime& recorded,
                                     std::optional<std::int64_t> following, ThreadClock& thread,
                                     std::int64_t floor)
{
    const std::int64_t slack = std::max<std::int64_t>(recorded.resolution, base::ns_per_ms);
    const std::int64_t reached = std::max(high_, floor);
    const std::int64_t least_in_file = std::max(reached - greatest_lag - slack, std::int64_t{0});
    const std::int64_t least_in_thread =
        std::max(thread.last_entry - slack, thread.last_event - usual_lag - slack);

    std::int64_t time = recorded.instant;
    if (following && recorded.resolution <= base::ns_per_ms) {
        time = undo_slip(time, *following, thread);
    }
    if (const std::int64_t least = std::max(least_in_file, least_in_thread);
        time < least && time + recorded.repeat_seconds * one_second >= least) {
        time += recorded.repeat_seconds * one_second;
    }

    // Shifts apply only while they are needed, so times are true again after a long enough pause.
    const std::int64_t written = time;
    const std::uint64_t earlier_steps = steps_back_;
    if (time >= least_in_file || shifted(written, shift_) >= least_in_file) {
        time = time < least_in_file ? shifted(written, shift_) : time;
        suspect_.reset();
    } else {
        const Suspect entry{written, std::max(reached, thread.last_event) - written};
        const auto shift = confirm_step(suspect_, entry);
        if (!shift) {
            return thread.last_entry = std::max(reached, thread.last_entry);
        }
        shift_ = *shift;
        time = shifted(written, shift_);
        ++steps_back_;
    }
    high_ = std::max(high_, time);
    // A step that only one thread sees may be a wrong `d`, and must not move the others.
    if (time >= least_in_thread || shifted(written, thread.shift) >= least_in_thread) {
        time = time < least_in_thread ? shifted(written, thread.shift) : time;
        thread.suspect.reset();
    } else if (const auto shift = confirm_step(
                   thread.suspect, {written, std::max(reached, thread.last_event) - written})) {
        thread.shift = *shift;
        time = shifted(written, thread.shift);
        steps_back_ = earlier_steps + 1;
    } else {
        time = std::max(time, thread.last_entry);
    }
    thread.last_entry = time;
    return time;
}

/// The C and C++ writers share one `localtime` buffer between threads, so an entry can get the
/// second of another thread's time. It then stands a second apart from both its neighbours.
std::int64_t ClockCorrector::undo_slip(std::int64_t time, std::int64_t following,
                                       const ThreadClock& thread) const
{
    const auto fits = [&](std::int64_t candidate) {
        return candidate >= thread.last_entry && std::abs(candidate - high_) <= usual_lag &&
               std::abs(candidate - following) <= usual_lag;
    };
    if (time > high_ && time - high_ > one_second / 2 && fits(time - one_second)) {
        return time - one_second;
    }
    // An entry that was merely written late would, a second on, lie ahead of both neighbours.
    const std::int64_t later = time + one_second;
    return time < thread.last_entry && fits(later) && later <= std::max(following, high_) ? later
                                                                                          : time;
}

} // namespace babelcall::ouroboros
