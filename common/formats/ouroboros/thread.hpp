#pragma once

#include <cstdint>
#include <string>

#include "formats/ouroboros/clock_corrector.hpp"
#include "formats/ouroboros/lanes.hpp"

namespace babelcall::ouroboros {

/// The timeline's state for one `th`. It is dropped once it has no open call or waiting record.
struct Thread {
    std::string token;
    ThreadClock clock;
    Lanes lanes;
    /// Its last record that waits on the timeline.
    std::uint64_t newest = no_record;
    std::uint64_t open_calls = 0;
};

} // namespace babelcall::ouroboros
