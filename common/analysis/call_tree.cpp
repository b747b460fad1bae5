#include "analysis/call_tree.hpp"

#include <algorithm>

#include "analysis/display_names.hpp"
#include "base/error.hpp"
#include "base/grown_to.hpp"
#include "text/escape.hpp"

namespace babelcall::analysis {

CallTree::TrackState& CallTree::switch_to(const Track& track)
{
    TrackState& state = tracks_[&track];
    latest_track_ = {&track, &state};
    if (state.path.empty()) {
        state.latest_entered = &top_of(*track.thread, false);
        state.path.push_back({state.latest_entered});
        state.period = &periods_[track.thread->process->origin->index];
    }
    return state;
}

CallTree::Node& CallTree::top_of(const Thread& thread, bool is_of_awaits)
{
    const model::Origin& origin = *thread.process->origin;
    Node*& top = children_[{no_node, shape_.by_thread ? thread.index : origin.index,
                            is_of_awaits ? -1 : int{thread.is_sampled}}];
    if (!top) {
        top = &add_node(no_node, static_cast<std::uint32_t>(roots_.size()), {});
        roots_.push_back({&origin, shape_.by_thread ? &thread : nullptr, thread.is_sampled,
                          is_of_awaits,
                          !thread.is_sampled && origins_with_waits_.contains(&origin)});
        base::grown_to(periods_, origin.index);
    }
    return *top;
}

CallTree::Node& CallTree::add_node(std::uint32_t parent, std::uint32_t root, Site site)
{
    const auto index = static_cast<std::uint32_t>(nodes_.size());
    return nodes_.emplace_back(Node{.parent = parent, .root = root, .site = site, .index = index});
}

CallTree::Node& CallTree::child_of(const Node& parent, Site site)
{
    Node*& child = children_[{parent.index, site.function->index, site.line}];
    if (!child) {
        child = &add_node(parent.index, parent.root, site);
    }
    return *child;
}

[[gnu::always_inline]] inline bool CallTree::descend(TrackState& state, Site site)
{
    site.line = shape_.by_line ? site.line : 0;
    const Node& parent = *state.path.back().node;
    const std::size_t known = children_.size();
    Node*& next = state.latest_entered->successor;
    if (!next || next->parent != parent.index || next->site != site) {
        next = &child_of(parent, site);
    }
    state.path.push_back({next});
    state.latest_entered = next;
    return children_.size() > known;
}

void CallTree::on_begin(const Span& span)
{
    if (!span.is_call() || span.is_resumed) {
        return;
    }
    TrackState& state = state_of(*span.track);
    const bool is_new = descend(state, {span.function, span.source_line});
    if (shape_.has_call_lines && span.called_at) {
        auto& lines = base::grown_to(call_lines_, state.path.back().node->index);
        if (std::ranges::find(lines, span.called_at) == lines.end()) {
            lines.push_back(span.called_at);
        }
    }
    if (!is_new) {
        return;
    }
    // Trimming drops the event that gives the recorder's options.
    if (span.function->is_wait) {
        note_waits(*span.track->thread->process->origin);
    }
    for (; state.indexed + 1 < state.path.size(); ++state.indexed) {
        state.levels[state.path[state.indexed].node->site.function] =
            static_cast<std::uint32_t>(state.indexed);
    }
    if ((state.path.back().node->outer_level = state.levels[span.function]) != 0) {
        recursive_.insert(span.function);
    }
}

// An outer call may never return, so each call counts as it ends, less what is counted already.
std::uint64_t CallTree::leave(TrackState& state, std::uint64_t recorded_ns)
{
    const Level call = state.path.back();
    state.path.pop_back();
    if (state.indexed > state.path.size()) {
        state.indexed = state.path.size();
        state.levels[call.node->site.function] = call.node->outer_level;
    }
    const std::uint64_t covered_ns = std::max(recorded_ns, call.inner_ns);
    if (call.node->outer_level != 0) {
        base::add_to(state.path[call.node->outer_level].inner_ns, covered_ns);
    }
    return covered_ns - call.inner_ns;
}

void CallTree::on_end(const Span& span, const SpanEnd& end)
{
    if (!span.is_call()) {
        return;
    }
    const std::uint64_t recorded_ns = end.is_duration_recorded ? end.duration_ns : 0;
    const bool calls_cross = span.track->thread->calls_cross;
    std::uint64_t outermost_ns = recorded_ns;
    Node* node = nullptr;
    if (span.is_resumed) {
        periods_[span.track->thread->process->origin->index].cover(span.begin, end.time);
        node = cut_calls_.extract(span.number).mapped();
        --node->unfinished;
        if (recursive_.contains(span.function)) {
            outermost_ns = std::min(recorded_ns, base::elapsed(span.begin, end.time));
        }
    } else {
        TrackState& state = state_of(*span.track);
        state.period->cover(span.begin, end.time);
        node = state.path.back().node;
        base::add_to(node->own.time_ns, end.self_ns);
        node->own.cpu_ns = span.function->is_wait ? 0 : node->own.time_ns;
        node->unfinished += end.is_exit() ? 0 : 1;
        outermost_ns = leave(state, recorded_ns);
        if (!calls_cross && outermost_ns < recorded_ns) {
            base::add_to(state.nested_ns[node], recorded_ns - outermost_ns);
        }
    }
    if (end.is_exit()) {
        const std::uint64_t self_ns = end.is_duration_recorded ? end.self_ns : 0;
        node->calls.add({1, end.outcome == SpanOutcome::Raised ? 1U : 0U, recorded_ns, outermost_ns,
                         self_ns, calls_cross ? recorded_ns : outermost_ns,
                         static_cast<double>(self_ns) * static_cast<double>(self_ns)});
    } else if (end.outcome == SpanOutcome::Cut) {
        cut_calls_[span.number] = node;
    }
}

void CallTree::on_unfinished(const Span& span, const UnfinishedCall&)
{
    cut_calls_.erase(span.number);
}

void CallTree::on_calls_cross(const Track& track)
{
    if (const auto state = tracks_.find(&track); state != tracks_.end()) {
        for (const auto& [node, nested_ns] : std::exchange(state->second.nested_ns, {})) {
            base::add_to(node->calls.inclusive_ns, nested_ns);
        }
    }
}

const CallTree::Node& CallTree::add(const PlacedSample& sample)
{
    TrackState& state = state_of(sample.track);
    state.path.resize(std::min(state.path.size(), sample.unchanged + 1));
    for (const Site& site : sample.stack.subspan(state.path.size() - 1)) {
        descend(state, site);
    }
    state.path.back().node->own.add(Weights::of(sample));
    state.period->cover(sample.begin, sample.end);
    return *state.path.back().node;
}

void CallTree::on_await(const Await& await)
{
    if (shape_.has_awaits) {
        add(await);
    }
}

const CallTree::Node& CallTree::add(const Await& await)
{
    Node* node = &top_of(await.thread, true);
    for (const Site& site : await.stack) {
        node = &child_of(*node, {site.function, shape_.by_line ? site.line : 0});
    }
    base::add_to(node->own.await_ns, await.time_ns);
    return *node;
}

void CallTree::on_track_idle(const Track& track)
{
    latest_track_ = {};
    tracks_.erase(&track);
}

void CallTree::note_waits(const model::Origin& origin)
{
    if (origins_with_waits_.insert(&origin).second) {
        for (Root& root : roots_) {
            root.has_waits |= root.origin == &origin && !root.is_sampled;
        }
    }
}

void CallTree::on_recorder_option(const model::Stamp& stamp, const model::RecorderOption& option)
{
    if (option.name == "waits") {
        note_waits(stamp.origin);
    }
}

std::vector<CallTree::Links> CallTree::link() const
{
    std::vector<Links> links(nodes_.size());
    std::uint32_t first_top = no_node;
    for (auto node = static_cast<std::uint32_t>(nodes_.size()); node-- > 0;) {
        const std::uint32_t parent = nodes_[node].parent;
        links[node].next =
            std::exchange(parent == no_node ? first_top : links[parent].first_child, node);
    }
    return links;
}

bool CallTree::has(Metric metric) const
{
    return std::ranges::any_of(roots_, [&](const Root& root) { return root.has(metric); });
}

bool CallTree::is_mixed(Metric metric) const
{
    const auto has_kind = [&](bool is_sampled) {
        return std::ranges::any_of(roots_, [&](const Root& root) {
            return root.is_sampled == is_sampled && root.has(metric);
        });
    };
    return has_kind(true) && has_kind(false);
}

std::uint64_t CallTree::total_weight(Metric metric, bool of_samples) const
{
    std::uint64_t total = 0;
    for (const Node& node : nodes_) {
        base::add_to(total,
                     roots_[node.root].is_sampled == of_samples ? weight_of(node, metric) : 0);
    }
    return total;
}

std::vector<Weights> CallTree::inclusive_weights() const
{
    std::vector<Weights> weights(nodes_.size());
    for (std::size_t node = nodes_.size(); node-- > 0;) {
        weights[node].add(nodes_[node].own);
        if (nodes_[node].parent != no_node) {
            weights[nodes_[node].parent].add(weights[node]);
        }
    }
    return weights;
}

std::pair<Metric, std::string> choose_metric(const CallTree& tree, std::optional<Metric> wish)
{
    const auto& roots = tree.roots();
    const Metric metric =
        wish.value_or(roots.empty() || tree.has(Metric::Time) ? Metric::Time : Metric::Memory);
    absl::flat_hash_set<std::pair<const model::Origin*, bool>> having;
    for (const CallTree::Root& root : roots) {
        if (root.has(metric)) {
            having.emplace(root.origin, root.is_sampled);
        }
    }
    const auto lacking = std::ranges::find_if(roots, [&](const CallTree::Root& root) {
        return !having.contains(std::pair{root.origin, root.is_sampled});
    });
    if (lacking == roots.end()) {
        const bool lacks_gc = metric == Metric::Gc && tree.total_weight(metric, true) == 0;
        return {metric, lacks_gc ? "No sample is marked as collecting garbage. Austin marks them "
                                   "only when it runs with --gc"
                                 : ""};
    }
    const std::string name = text::printable(label_of(*lacking->origin));
    if (!tree.has(metric)) {
        throw base::Error{"`{}` has no {}", name, what_is_missing(metric)};
    }
    return {metric,
            fmt::format("`{}` is left out, since it has no {}", name, what_is_missing(metric))};
}

} // namespace babelcall::analysis
