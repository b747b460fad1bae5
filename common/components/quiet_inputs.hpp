#pragma once

#include <chrono>
#include <cstdint>

#include "components/input_stream.hpp"

namespace babelcall::components {

/// The muxer passes nothing on until it has this many messages, or gets an idle answer.
inline constexpr int muxer_batch_size = 15;

/// What a port does when a pipe or a followed file has nothing for now. It must let sinks flush and
/// other inputs go on, without spinning.
class QuietInputs {
public:
    void note_record() { ++record_count_; }
    void note_seek() { has_sought_ = true; }

    /// Returns whether more has come. An idle answer costs a sleep, so a busy pipe must not give
    /// one.
    bool wait_for_pipe(const InputStream& stream);
    /// `time` is that of the port's last message, and moves up to the stream's.
    bt2::Flow rest(InputStream& stream, std::int64_t& time, bool is_muxed);

private:
    using Clock = std::chrono::steady_clock;

    std::uint64_t record_count_ = 0;
    std::uint64_t flushed_count_ = 0;
    bool has_sought_ = false;
    Clock::time_point rested_at_;
    std::uint64_t position_at_rest_ = 0;
};

} // namespace babelcall::components
