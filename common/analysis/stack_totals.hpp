#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/spans.hpp"

namespace babelcall::analysis {

enum class Metric : std::uint8_t { Time, Cpu, Memory };

/// Adds up the weight of each distinct stack, in one tree per thread.
class StackTotals final : public SpanHandler {
public:
    static constexpr std::uint32_t no_node = UINT32_MAX;

    /// Whether the lines of one function are told apart.
    enum class Detail : std::uint8_t { Functions, Lines };

    /// The last frame of a stack. A root has no function, and stands for its thread.
    struct Node {
        std::uint32_t parent;
        const Thread* thread;
        Site site;
        /// Nanoseconds or bytes, of this very stack and not of those that continue it.
        std::uint64_t weight = 0;
    };

    StackTotals(std::optional<Metric> metric, Detail detail)
        : metric_{metric.value_or(Metric::Time)}, is_metric_chosen_{metric.has_value()}, detail_{
                                                                                             detail}
    {}

    /// A parent comes before its children.
    const std::vector<Node>& nodes() const { return nodes_; }
    Metric metric() const { return metric_; }
    /// Throws if no input has the metric. Returns a warning if only some have.
    std::optional<std::string> check_metric() const;

    void on_begin(const Span& span) override;
    void on_end(const Span& span, const SpanEnd& end) override;
    void on_sample(const PlacedSample& sample) override;

private:
    /// Whether to count what comes from this origin.
    bool admit(const model::Origin& origin, bool is_sampled);
    /// The nodes of the track's current stack, after its thread's root.
    std::vector<std::uint32_t>& path_of(const Track& track);
    std::uint32_t child_of(std::uint32_t parent, const Thread& thread, Site site);

    Metric metric_;
    bool is_metric_chosen_;
    Detail detail_;
    const model::Origin* left_out_ = nullptr;
    const model::Origin* counted_ = nullptr;

    std::vector<Node> nodes_;
    /// By parent, index of the function (or of a root's thread) and line.
    absl::flat_hash_map<std::tuple<std::uint32_t, std::uint32_t, std::int64_t>, std::uint32_t>
        children_;
    std::vector<std::vector<std::uint32_t>> paths_by_track_;
};

} // namespace babelcall::analysis
