#pragma once

#include <array>
#include <deque>
#include <utility>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include "analysis/call_tree.hpp"

namespace babelcall::plugin::diff {

/// How long an input's samples were. A sampler that a busy machine holds up takes long ones.
class SampleLengths {
public:
    void add(std::uint64_t time_ns);
    /// The time by which samples exceed the usual length, among those of over twice that length.
    double late_ns(std::uint64_t interval_ns) const;

private:
    struct Bucket {
        std::uint64_t count = 0;
        double time_ns = 0;
    };

    /// By the length's first four bits.
    absl::btree_map<std::uint64_t, Bucket> buckets_;
    std::uint64_t count_ = 0;
};

/// Finds the function in which a thread spends most of its time, if there is one, in constant
/// memory: Boyer and Moore's vote.
struct ThreadVote {
    const analysis::Thread* thread = nullptr;
    std::uint64_t total_ns = 0;
    const analysis::Function* leader = nullptr;
    std::uint64_t lead_ns = 0;

    void add(const analysis::Function* function, std::uint64_t time_ns);
    /// If so, the leader has over three fifths of the time. With four fifths, it is always so.
    bool is_clear() const { return leader && lead_ns >= total_ns / 5 * 3; }
};

/// What the processes of a recording had of the processors.
struct ProcessorTime {
    double cpu_ns = 0;
    double wait_ns = 0;
};

/// The call tree, and what it does not keep: the spread of samples, and sums by thread and process.
class Collector final : public analysis::SpanHandler {
public:
    /// A node of the tree, and the line at which its samples stood.
    using Place = std::pair<std::uint32_t, std::int64_t>;
    /// Sums of squared weights, by metric.
    struct Squares {
        std::array<double, analysis::metric_count> of_samples{};
        /// A burst is of samples that follow each other in one place, as when a program waits for a
        /// processor.
        std::array<double, analysis::metric_count> of_bursts{};
        analysis::Weights latest_burst;
        std::int64_t latest_end = 0;
    };

    explicit Collector(analysis::CallTree::Shape shape)
        : tree_{shape}, has_awaits_{shape.has_awaits}
    {}

    const analysis::CallTree& tree() const { return tree_; }
    const absl::flat_hash_map<Place, Squares>& squares() const { return squares_; }
    double late_ns(const model::Origin& origin) const;
    /// By the thread's index. Some have no thread.
    const std::deque<ThreadVote>& votes() const { return votes_; }
    const absl::flat_hash_map<const model::Origin*, ProcessorTime>& processor_times() const
    {
        return processor_times_;
    }

    void on_sample(const analysis::PlacedSample& sample) override;
    void on_await(const analysis::Await& await) override;
    void on_process_end(const analysis::Process& process, const model::ProcessEnd& end) override;
    void on_begin(const analysis::Span& span) override { tree_.on_begin(span); }
    void on_end(const analysis::Span& span, const analysis::SpanEnd& end) override;
    void on_unfinished(const analysis::Span& span, const analysis::UnfinishedCall& call) override
    {
        tree_.on_unfinished(span, call);
    }
    void on_calls_cross(const analysis::Track& track) override { tree_.on_calls_cross(track); }
    void on_recorder_option(const model::Stamp& stamp, const model::RecorderOption& option) override
    {
        tree_.on_recorder_option(stamp, option);
    }
    void on_track_idle(const analysis::Track& track) override { tree_.on_track_idle(track); }

private:
    void vote(const analysis::Thread& thread, const analysis::Function* function,
              std::uint64_t time_ns);

    analysis::CallTree tree_;
    bool has_awaits_;
    std::deque<ThreadVote> votes_;
    absl::flat_hash_map<const model::Origin*, ProcessorTime> processor_times_;
    absl::flat_hash_map<Place, Squares> squares_;
    /// By the origin's index.
    std::vector<SampleLengths> lengths_;
};

} // namespace babelcall::plugin::diff
