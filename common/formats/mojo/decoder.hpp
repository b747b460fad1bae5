#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "formats/mojo/key_tables.hpp"
#include "formats/mojo/limits.hpp"
#include "formats/mojo/round_clock.hpp"
#include "formats/mojo/scanner.hpp"
#include "formats/mojo/stack_ids.hpp"
#include "formats/mojo/task_reports.hpp"
#include "model/frame_table.hpp"

namespace babelcall::mojo {

/// Turns events into records. Throws BadData for events that make no sense.
class Decoder {
public:
    /// Returns false if records must be taken first; give the same event again after that.
    bool apply(const RawEvent& event, int version)
    {
        if (event.id != EventId::FrameReference || state_ != State::InSample ||
            tasks_.awaits_frames()) {
            return apply_any(event, version);
        }
        // Austin derives keys from addresses and reuses them, so resolve each at once.
        add_frame(keys_.frame(event.numbers[0]));
        tasks_.end_waiters();
        return true;
    }

    /// Gives out a sample that is whole, without waiting to see what follows it.
    void flush();
    /// The file ends here. Returns false if a sample or a task's stack was cut short.
    bool end_file();

    /// Finished records, all of the time `now()`. They are valid until the next event; clear this
    /// when they are taken.
    std::vector<Record>& records() { return records_; }
    /// Microseconds from the start.
    std::int64_t now() const { return clock_.now(); }

private:
    enum class State { BeforeSamples, InSample, BetweenSamples };

    bool apply_any(const RawEvent& event, int version);
    void apply_in_sample(const RawEvent& event);
    void add_metadata(const RawEvent& event);
    void define_frame(const RawEvent& event);
    void begin_sample(const RawEvent& event, int version);
    void repeat_stack();
    bool is_whole() const;
    void end_sample();
    std::string_view intern(std::string_view bytes);
    void check_table_size() const;

    void add_frame(const Frame* frame)
    {
        if (stack_.size() >= limits::stack_depth) {
            throw_too_deep();
        }
        stack_.push_back(frame);
    }
    [[noreturn]] static void throw_too_deep();

    FrameTable frames_;
    KeyTables keys_;
    RoundClock clock_;
    StackIds stack_ids_;
    TaskReports tasks_;
    std::vector<Record> records_;

    Mode mode_ = Mode::Unknown;
    /// Austin's default.
    std::int64_t interval_us_ = 100;
    std::array<std::string, 2> metadata_;

    State state_ = State::BeforeSamples;
    Sample sample_;
    std::vector<const Frame*> stack_;
    bool has_time_ = false;
    bool has_memory_ = false;

    /// For repeats: by pid and the address of the thread's interned name.
    absl::flat_hash_map<std::pair<std::int64_t, const void*>, std::vector<const Frame*>>
        last_stacks_;
    std::size_t last_stack_bytes_ = 0;
    bool keeps_last_stacks_ = false;
};

} // namespace babelcall::mojo
