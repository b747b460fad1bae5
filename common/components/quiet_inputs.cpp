#include "components/quiet_inputs.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include <poll.h>

namespace babelcall::components {
namespace {

using namespace std::chrono_literals;

constexpr auto quiet_period = 100ms;

} // namespace

bool QuietInputs::wait_for_pipe(const InputStream& stream)
{
    // A trickle gives one now and then, so that sinks flush.
    constexpr std::uint64_t trickle_bytes = std::uint64_t{256} * 1024;
    if (const auto now = Clock::now(); now - rested_at_ > 500ms) {
        rested_at_ = now;
        const std::uint64_t position = stream.position();
        if (position - std::exchange(position_at_rest_, position) < trickle_bytes &&
            record_count_ > 0) {
            return false;
        }
    }
    return stream.wait(quiet_period);
}

bt2::Flow QuietInputs::rest(InputStream& stream, std::int64_t& time, bool is_muxed)
{
    stream.writer().close_packet();
    const bool has_skipped = stream.earliest() > time;
    time = std::max(time, stream.earliest());
    if (!has_sought_) {
        if (has_skipped && is_muxed) {
            stream.writer().inactivity(time);
        }
        return bt2::Flow::Idle;
    }
    // Nothing tells when a seek has arrived. Until it has, an idle answer would start it over, or
    // abort the trimmer. So do here what babeltrace2 would do with one.
    if (std::exchange(flushed_count_, record_count_) != record_count_) {
        // Enough for the last events to go out, and then a batch with none: our sinks flush on
        // that.
        stream.writer().empty_packets(time, muxer_batch_size);
    } else if (has_skipped && is_muxed) {
        // A trimmer with no end time takes an inactivity message for the end.
        stream.writer().empty_packets(time, 1);
    } else {
        std::fflush(stdout);
        ::poll(nullptr, 0, stream.is_pipe() ? 0 : static_cast<int>(quiet_period.count()));
    }
    return bt2::Flow::More;
}

} // namespace babelcall::components
