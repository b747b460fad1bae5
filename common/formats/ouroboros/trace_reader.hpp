#pragma once

#include <chrono>
#include <deque>
#include <string>
#include <vector>

#include "base/retained_buffers.hpp"
#include "formats/ouroboros/parser.hpp"
#include "formats/ouroboros/timeline.hpp"
#include "io/decoded_input.hpp"

namespace babelcall::ouroboros {

struct ReadOptions {
    text::TimeZone zone{absl::UTCTimeZone()};
    /// The origin of `uptime+` times, in nanoseconds since the Unix epoch.
    std::int64_t boot_time = 0;
    /// Fail at the first malformed line.
    bool strict = false;
    /// How long a record waits for later ones when the input is quiet.
    std::chrono::milliseconds patience{2000};
    std::size_t window = Timeline::default_window;
};

/// Reads a `debug.info` as records in time order.
class TraceReader {
public:
    /// `name` is for messages.
    TraceReader(io::Input& input, std::string name, const ReadOptions& options);

    /// Gives Data, Quiet or End. Every record before a failure is given before it is thrown.
    io::ReadStatus advance();
    const Record& current() const { return current_->record; }
    /// Nanoseconds since the Unix epoch.
    std::int64_t time() const { return current_->time; }

    /// From now on, text that records pointed to goes there instead of being freed or reused.
    void leave_text_to(base::RetainedBuffers& leftovers) { leftovers_ = &leftovers; }
    [[gnu::always_inline]] static void prefetch_text(const Record& record)
    {
        ouroboros::prefetch_text(record);
    }

    /// Promises, if no record is waiting, that none will come before `time`.
    bool skip_to(std::int64_t time);

    /// What the user should know about the input read so far.
    std::vector<std::string> warnings() const;

private:
    using Clock = std::chrono::steady_clock;

    /// Text that waiting records point into.
    struct HeldText {
        std::shared_ptr<TextBlock> block;
        /// The number of the record after its last.
        std::uint64_t end;
        Clock::time_point read_at;
    };

    void pop_record();
    void push_record();
    void read_batch();
    bool release_overdue();
    void fail(std::exception_ptr failure);

    std::string name_;
    ReadOptions options_;
    io::DecodedInput text_;
    Parser parser_;
    Timeline timeline_;

    ParsedBlock batch_;
    std::size_t next_in_batch_ = 0;
    std::deque<HeldText> held_;
    /// Records below this number go out without waiting for the window to fill.
    std::uint64_t due_ = 0;
    const TimedRecord* current_ = nullptr;
    base::RetainedBuffers* leftovers_ = nullptr;

    std::uint64_t malformed_count_ = 0;
    std::string first_malformed_;
    std::uint64_t impossible_duration_count_ = 0;
};

} // namespace babelcall::ouroboros
