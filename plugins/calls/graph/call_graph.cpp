#include "graph/call_graph.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/totals.hpp"
#include "base/grown_to.hpp"

namespace babelcall::plugin::graph {
namespace {

using analysis::CallTree;
using analysis::Function;

bool is_heavier(const Figures& one, const Figures& other)
{
    return std::tie(other.total, one.function->name, one.function->file, one.function->index) <
           std::tie(one.total, other.function->name, other.function->file, other.function->index);
}

void add_call_lines(Figures& row, const CallTree& tree, const CallTree::Node& node)
{
    const auto order = [](const model::SourceLocation& line) {
        return std::pair{line.file, line.line};
    };
    for (const model::SourceLocation* const line : tree.call_lines_of(node)) {
        if (const auto place = std::ranges::lower_bound(row.called_at, order(*line), {}, order);
            place == row.called_at.end() || order(*place) != order(*line)) {
            row.called_at.insert(place, *line);
        }
    }
}

struct Edge {
    const Function* caller = nullptr;
    Figures callee;
    std::uint32_t times_on_path = 0;
};

/// Those with an end that `is_wanted` accepts.
template <typename IsWanted>
std::vector<Edge> edges_of(const CallTree& tree, analysis::Metric metric, IsWanted is_wanted)
{
    const std::vector<analysis::Weights> inclusive = tree.inclusive_weights();
    std::vector<Edge> edges;
    absl::flat_hash_map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> numbers;
    const auto edge_to = [&](const CallTree::Node& node) -> Edge* {
        const Function* const callee = node.site.function;
        const Function* const caller = callee ? tree.nodes()[node.parent].site.function : nullptr;
        if (!caller || (!is_wanted(*caller) && !is_wanted(*callee))) {
            return nullptr;
        }
        const auto [place, is_new] = numbers.try_emplace({caller->index, callee->index},
                                                         static_cast<std::uint32_t>(edges.size()));
        return is_new ? &edges.emplace_back(Edge{caller, {callee}}) : &edges[place->second];
    };
    tree.walk(
        [&](std::uint32_t index) {
            const CallTree::Node& node = tree.nodes()[index];
            if (Edge* const edge = edge_to(node)) {
                edge->callee.calls += node.calls.calls;
                add_call_lines(edge->callee, tree, node);
                if (edge->times_on_path++ == 0) {
                    edge->callee.samples += inclusive[index].samples;
                    base::add_to(edge->callee.total, inclusive[index].in(metric));
                }
            }
            return tree.roots()[node.root].has(metric);
        },
        [&](std::uint32_t index) {
            if (Edge* const edge = edge_to(tree.nodes()[index])) {
                --edge->times_on_path;
            }
        });
    return edges;
}

struct SummedNode : TreeRow {
    std::uint32_t parent = 0;
};

/// The first is the top, and has no function. A parent comes before its children.
std::vector<SummedNode> merge_roots(const CallTree& tree, analysis::Metric metric,
                                    bool folds_recursion)
{
    std::vector<SummedNode> nodes(1);
    std::vector<std::uint32_t> merged(tree.nodes().size());
    absl::flat_hash_map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> children;
    for (std::size_t index = 0; index < merged.size(); ++index) {
        const CallTree::Node& node = tree.nodes()[index];
        if (!node.site.function || !tree.roots()[node.root].has(metric)) {
            continue;
        }
        const std::uint32_t parent = merged[node.parent];
        if (folds_recursion && nodes[parent].function == node.site.function) {
            children[{parent, node.site.function->index}] = parent;
        }
        const auto [place, is_new] = children.try_emplace({parent, node.site.function->index},
                                                          static_cast<std::uint32_t>(nodes.size()));
        if (is_new) {
            nodes.push_back(
                {{{node.site.function}, parent == 0 ? 0 : nodes[parent].depth + 1}, parent});
        }
        merged[index] = place->second;
        SummedNode& sum = nodes[place->second];
        sum.calls += node.calls.calls;
        add_call_lines(sum, tree, node);
        sum.samples += node.own.samples;
        base::add_to(sum.self, node.own.in(metric));
    }
    for (std::size_t index = nodes.size(); index-- > 1;) {
        SummedNode& node = nodes[index];
        base::add_to(node.total, node.self);
        base::add_to(nodes[node.parent].total, node.total);
        nodes[node.parent].samples += node.samples;
    }
    return nodes;
}

} // namespace

std::vector<Neighbourhood> neighbourhoods_of(const CallTree& tree, analysis::Metric metric,
                                             const std::function<bool(const Function&)>& matches)
{
    std::vector<Neighbourhood> found;
    for (const analysis::GroupTotals& sums :
         analysis::totals_by(tree, analysis::Grouping::Function,
                             [&](const CallTree::Root& root) { return root.has(metric); })) {
        if (matches(*sums.function)) {
            found.push_back({{sums.function, sums.calls.calls, sums.inclusive.samples,
                              sums.inclusive.in(metric), sums.own.in(metric)}});
        }
    }
    std::ranges::sort(found, is_heavier);
    std::vector<Neighbourhood*> by_function;
    const auto find = [&](const Function& function) -> Neighbourhood*& {
        return base::grown_to(by_function, function.index);
    };
    for (Neighbourhood& each : found) {
        find(*each.function) = &each;
    }
    for (const Edge& edge : edges_of(tree, metric, find)) {
        if (Neighbourhood* const caller = find(*edge.caller)) {
            caller->callees.push_back(edge.callee);
        }
        if (Neighbourhood* const callee = find(*edge.callee.function)) {
            callee->callers.emplace_back(edge.callee).function = edge.caller;
        }
    }
    for (Neighbourhood& each : found) {
        std::ranges::sort(each.callers, is_heavier);
        std::ranges::sort(each.callees, is_heavier);
    }
    return found;
}

SummedTree sum_tree(const CallTree& tree, analysis::Metric metric, std::size_t limit,
                    bool folds_recursion)
{
    const std::vector<SummedNode> nodes = merge_roots(tree, metric, folds_recursion);
    std::vector<std::uint32_t> kept(nodes.size() - 1);
    std::iota(kept.begin(), kept.end(), 1);
    // No callee outweighs its caller, so the caller of whatever is kept is kept too.
    std::ranges::sort(kept, {}, [&](std::uint32_t index) {
        return std::pair{UINT64_MAX - nodes[index].total, index};
    });
    kept.resize(std::min(limit, kept.size()));

    absl::flat_hash_map<std::uint32_t, std::vector<std::uint32_t>> children;
    for (const std::uint32_t index : kept) {
        children[nodes[index].parent].push_back(index);
    }
    SummedTree result{{}, nodes.size() - 1 - kept.size()};
    for (std::vector<std::uint32_t> waiting{0}; !waiting.empty();) {
        const std::uint32_t index = waiting.back();
        waiting.pop_back();
        if (index != 0) {
            result.rows.push_back(static_cast<const TreeRow&>(nodes[index]));
        }
        if (const auto callees = children.find(index); callees != children.end()) {
            waiting.insert(waiting.end(), callees->second.rbegin(), callees->second.rend());
        }
    }
    return result;
}

} // namespace babelcall::plugin::graph
