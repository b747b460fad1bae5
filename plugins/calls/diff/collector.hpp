#pragma once

#include <array>
#include <tuple>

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

/// The call tree, and what it does not keep of the spread of samples.
class Collector final : public analysis::SpanHandler {
public:
    /// An input, and the last frame of a stack. The function is null if there are no frames.
    using Place = std::tuple<const model::Origin*, const analysis::Function*, std::int64_t>;
    /// Sums of squared weights, by metric.
    struct Squares {
        std::array<double, 4> of_samples{};
        /// A burst is of samples that follow each other in one place, as when a program waits for a
        /// processor.
        std::array<double, 4> of_bursts{};
        analysis::Weights latest_burst;
        std::int64_t latest_end = 0;
    };

    explicit Collector(analysis::CallTree::Shape shape) : tree_{shape} {}

    const analysis::CallTree& tree() const { return tree_; }
    const absl::flat_hash_map<Place, Squares>& squares() const { return squares_; }
    double late_ns(const model::Origin& origin) const;

    void on_sample(const analysis::PlacedSample& sample) override;

    void on_begin(const analysis::Span& span) override { tree_.on_begin(span); }
    void on_end(const analysis::Span& span, const analysis::SpanEnd& end) override
    {
        tree_.on_end(span, end);
    }
    void on_unfinished(const analysis::Span& span, const analysis::UnfinishedCall& call) override
    {
        tree_.on_unfinished(span, call);
    }
    void on_calls_cross(const analysis::Track& track) override { tree_.on_calls_cross(track); }
    void on_track_idle(const analysis::Track& track) override { tree_.on_track_idle(track); }

private:
    analysis::CallTree tree_;
    absl::flat_hash_map<Place, Squares> squares_;
    /// By the origin's index.
    std::vector<SampleLengths> lengths_;
};

} // namespace babelcall::plugin::diff
