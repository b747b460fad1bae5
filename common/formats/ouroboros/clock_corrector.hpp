#pragma once

#include <cstdint>
#include <optional>

#include "formats/ouroboros/time_reader.hpp"

namespace babelcall::ouroboros {

/// An entry that was behind, and may only have been written late.
struct Suspect {
    std::int64_t written;
    /// What times need from that entry on, if the clock was set back after all.
    std::int64_t shift;
};

/// What is known of one thread's time.
struct ThreadClock {
    /// The corrected `t` of its last entry.
    std::int64_t last_entry = 0;
    /// The time given to its last event.
    std::int64_t last_event = 0;
    /// What its times needed when they last stepped back.
    std::int64_t shift = 0;
    std::optional<Suspect> suspect;
};

/// Makes entries' wall-clock times run forward. It undoes the repeated hour of daylight saving,
/// the one-second slips of the C and C++ writers, and a clock that was set back.
class ClockCorrector {
public:
    /// `following` is the time of the next entry in the file, on any thread. No event may come
    /// before `floor`.
    std::int64_t correct(const RecordedTime& recorded, std::optional<std::int64_t> following,
                         ThreadClock& thread, std::int64_t floor);

    /// How often the clock stepped back, other than for daylight saving.
    std::uint64_t steps_back() const { return steps_back_; }

private:
    std::int64_t undo_slip(std::int64_t time, std::int64_t following,
                           const ThreadClock& thread) const;

    /// The latest entry on any thread.
    std::int64_t high_ = 0;
    std::int64_t shift_ = 0;
    /// One that is far behind all threads.
    std::optional<Suspect> suspect_;
    std::uint64_t steps_back_ = 0;
};

} // namespace babelcall::ouroboros
