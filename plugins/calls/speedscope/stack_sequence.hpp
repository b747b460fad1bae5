#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/weights.hpp"

namespace babelcall::plugin {

/// Keeps the order in which each track opened and closed its frames, with the weights that the
/// report counts between them. It gives up on an input that is too long.
class StackSequence {
public:
    /// About 100 MB of JSON, which is as much as speedscope opens in reasonable time.
    static constexpr std::size_t most_steps = 2'000'000;

    struct Step {
        /// What the stack weighed just before this step.
        std::uint64_t weight;
        std::uint32_t function;
        bool opens;
    };

    /// Without a metric, it is time; or memory, for an input that has no time.
    explicit StackSequence(std::optional<analysis::Metric> metric) : metric_{metric} {}

    void begin_call(const analysis::Span& span);
    void end_call(const analysis::Span& span, const analysis::SpanEnd& end);
    void add_sample(const analysis::PlacedSample& sample);

    bool has_given_up() const { return step_count_ > most_steps; }
    /// For the end of the input. The lanes of a thread follow one another.
    absl::flat_hash_map<const analysis::Thread*, std::vector<Step>> take_steps_by_thread();

private:
    struct Frame {
        std::uint32_t function;
        /// For a call, where its own part of `Row::pauses` starts.
        std::size_t first_pause = 0;
    };

    struct Row {
        const analysis::Thread* thread = nullptr;
        std::vector<Step> steps;
        std::vector<Frame> stack;
        /// For samples: the weight since the last step, and how many frames are known to be
        /// current.
        std::uint64_t weight = 0;
        std::size_t unchanged = 0;
        /// For calls: the time of the last step, and the steps before which an open call ran its
        /// own code. Those hold elapsed times until that call ends.
        std::int64_t time = 0;
        std::vector<std::size_t> pauses;
    };

    /// Null once this has given up.
    Row* row_of(const analysis::Track& track);
    void add_step(Row& row, const Step& step);
    void add_call_step(Row& row, std::int64_t time, std::uint32_t function, bool opens);
    void close_sampled_frames(Row& row, std::size_t kept);
    static void share_own_time(Row& row, std::size_t first_pause, std::uint64_t own_ns);

    std::optional<analysis::Metric> metric_;
    /// By the track's index.
    std::vector<Row> rows_;
    std::size_t step_count_ = 0;
};

} // namespace babelcall::plugin
