#pragma once

#include <cstdint>
#include <deque>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "analysis/weights.hpp"
#include "base/time.hpp"

namespace babelcall::analysis {

/// The sums of some calls that have an exit. Times are recorded durations.
struct CallTotals {
    std::uint64_t calls = 0;
    std::uint64_t raised = 0;
    std::uint64_t total_ns = 0;
    /// The total without the calls that ran within another call of the same function.
    std::uint64_t outermost_ns = 0;
    std::uint64_t self_ns = 0;
    /// The same as `outermost_ns`, except where a thread's calls cross. One within another is no
    /// sign of recursion there, so all count.
    std::uint64_t inclusive_ns = 0;
    /// The sum of the square of each call's own time, from which their variance follows.
    double self_ns_squared = 0;

    void add(const CallTotals& other)
    {
        calls += other.calls;
        raised += other.raised;
        base::add_to(total_ns, other.total_ns);
        base::add_to(outermost_ns, other.outermost_ns);
        base::add_to(self_ns, other.self_ns);
        base::add_to(inclusive_ns, other.inclusive_ns);
        self_ns_squared += other.self_ns_squared;
    }
};

/// Adds up every metric of each distinct stack. It can be read at any time; a call counts once it
/// has ended.
class CallTree final : public SpanHandler {
public:
    static constexpr std::uint32_t no_node = UINT32_MAX;

    struct Shape {
        /// Whether each thread has a tree, or the threads of an input share one.
        bool by_thread = false;
        /// Whether the lines of one function are told apart.
        bool by_line = false;
        /// Whether there are also trees of where tasks waited.
        bool has_awaits = false;
        /// Whether it keeps the lines at which calls were made.
        bool has_call_lines = false;
    };

    /// Calls, samples and awaits never share one.
    struct Root {
        const model::Origin* origin;
        /// Null unless each thread has a tree.
        const Thread* thread;
        bool is_sampled;
        bool is_of_awaits = false;
        /// Whether the blocking calls of its input were recorded.
        bool has_waits = false;

        bool has(Metric metric) const
        {
            return is_of_awaits ? metric == Metric::Await
                                : has_metric(*origin, is_sampled, metric) ||
                                      (has_waits && metric == Metric::Cpu);
        }
    };

    /// The last frame of a stack. The top node of a tree has no parent and no function.
    struct Node {
        std::uint32_t parent;
        std::uint32_t root;
        Site site;
        /// Of this very stack, and not of those that continue it. For calls, their own time,
        /// whether they have an exit or not.
        Weights own;
        CallTotals calls;
        /// How many calls have no exit.
        std::uint64_t unfinished = 0;
        /// For a call: how many enclose the nearest one of its function, that included; or 0.
        std::uint32_t outer_level = 0;
        std::uint32_t index = 0;
        /// The node entered next after this one, the last time. Programs repeat themselves.
        Node* successor = nullptr;
    };

    /// From the first instant of an input's calls and samples to the last.
    struct Period {
        std::int64_t begin = INT64_MAX;
        std::int64_t end = INT64_MIN;

        std::uint64_t length() const { return begin < end ? base::elapsed(begin, end) : 0; }
        void cover(std::int64_t from, std::int64_t until)
        {
            begin = std::min(begin, from);
            end = std::max(end, until);
        }
    };

    explicit CallTree(Shape shape) : shape_{shape} {}

    const std::vector<Root>& roots() const { return roots_; }
    /// By the origin's index.
    const std::deque<Period>& periods() const { return periods_; }
    /// Whether any input has the metric.
    bool has(Metric metric) const;
    /// A profile and a trace may be of the same time, so the two are never added.
    std::uint64_t total_weight(Metric metric, bool of_samples) const;
    /// Whether both calls and samples have the metric.
    bool is_mixed(Metric metric) const;
    /// A parent comes before its children.
    const std::deque<Node>& nodes() const { return nodes_; }
    /// The node's own weight; 0 if its input lacks the metric.
    std::uint64_t weight_of(const Node& node, Metric metric) const
    {
        return roots_[node.root].has(metric) ? node.own.in(metric) : 0;
    }
    /// Where the node's calls were made, as far as that is known.
    std::span<const model::SourceLocation* const> call_lines_of(const Node& node) const
    {
        return node.index < call_lines_.size() ? std::span{call_lines_[node.index]}
                                               : std::span<const model::SourceLocation* const>{};
    }
    /// By node: its weights with those of all below it.
    std::vector<Weights> inclusive_weights() const;

    /// Goes depth first, in order of appearance, without recursion. `enter(index)` returns whether
    /// to visit the node's children; `leave(index)` follows them.
    template <typename Enter, typename Leave>
    void walk(Enter&& enter, Leave&& leave) const
    {
        const std::vector<Links> links = link();
        for (std::uint32_t node = nodes_.empty() ? no_node : 0; node != no_node;) {
            if (enter(node) && links[node].first_child != no_node) {
                node = links[node].first_child;
                continue;
            }
            for (leave(node); links[node].next == no_node && nodes_[node].parent != no_node;) {
                node = nodes_[node].parent;
                leave(node);
            }
            node = links[node].next;
        }
    }

    void on_begin(const Span& span) override;
    void on_end(const Span& span, const SpanEnd& end) override;
    void on_unfinished(const Span& span, const UnfinishedCall&) override;
    void on_calls_cross(const Track& track) override;
    void on_sample(const PlacedSample& sample) override { add(sample); }
    void on_await(const Await& await) override;
    void on_track_idle(const Track& track) override;
    void on_recorder_option(const model::Stamp& stamp,
                            const model::RecorderOption& option) override;

    // Each returns the node that gets the weight.
    const Node& add(const PlacedSample& sample);
    const Node& add(const Await& await);

private:
    struct Links {
        std::uint32_t first_child = no_node;
        std::uint32_t next = no_node;
    };

    struct Level {
        Node* node;
        /// What calls of the same function within this one have added to `outermost_ns`.
        std::uint64_t inner_ns = 0;
    };

    struct TrackState {
        /// The top node, then the current stack.
        std::vector<Level> path;
        Node* latest_entered = nullptr;
        Period* period = nullptr;
        /// By function, its innermost place among the first `indexed` of `path`.
        absl::flat_hash_map<const Function*, std::uint32_t> levels;
        std::size_t indexed = 1;
        /// What each node's `inclusive_ns` lacks, should the thread's calls prove to cross.
        absl::flat_hash_map<Node*, std::uint64_t> nested_ns;
    };

    TrackState& state_of(const Track& track)
    {
        return latest_track_.first == &track ? *latest_track_.second : switch_to(track);
    }
    TrackState& switch_to(const Track& track);
    Node& top_of(const Thread& thread, bool is_of_awaits);
    Node& add_node(std::uint32_t parent, std::uint32_t root, Site site);
    Node& child_of(const Node& parent, Site site);
    /// Returns whether the node is new.
    bool descend(TrackState& state, Site site);
    std::uint64_t leave(TrackState& state, std::uint64_t recorded_ns);
    void note_waits(const model::Origin& origin);
    std::vector<Links> link() const;

    Shape shape_;
    std::vector<Root> roots_;
    std::deque<Period> periods_;
    std::deque<Node> nodes_;
    /// By parent, function and line; for a top node, by thread or input.
    absl::flat_hash_map<std::tuple<std::uint32_t, std::uint32_t, std::int64_t>, Node*> children_;
    absl::node_hash_map<const Track*, TrackState> tracks_;
    std::pair<const Track*, TrackState*> latest_track_;
    /// By the span's number, for calls that may resume.
    absl::flat_hash_map<std::uint64_t, Node*> cut_calls_;
    absl::flat_hash_set<const Function*> recursive_;
    absl::flat_hash_set<const model::Origin*> origins_with_waits_;
    /// By node.
    std::deque<std::vector<const model::SourceLocation*>> call_lines_;
};

/// The metric to show, and a warning if some input lacks it. Without a wish it is time, or memory
/// if there is nothing else. Throws if no input has it.
std::pair<Metric, std::string> choose_metric(const CallTree& tree, std::optional<Metric> wish);

} // namespace babelcall::analysis
