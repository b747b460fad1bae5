#pragma once

#include <functional>
#include <vector>

#include "analysis/call_tree.hpp"

// What the graph says, in every format. Weights are in the chosen metric, and count a sample or a
// moment once, however often recursion repeats a function or an edge in its stack.
namespace babelcall::plugin::graph {

struct Figures {
    const analysis::Function* function = nullptr;
    std::uint64_t calls = 0;
    std::uint64_t samples = 0;
    std::uint64_t total = 0;
    /// 0 for a caller or a callee.
    std::uint64_t self = 0;
    /// The lines that made its calls, by file and line. Empty for a Neighbourhood.
    std::vector<model::SourceLocation> called_at;
};

struct Neighbourhood : Figures {
    /// The heaviest first. Their figures are those of the edge.
    std::vector<Figures> callers;
    std::vector<Figures> callees;
};

/// The functions that `matches` accepts, the heaviest first.
std::vector<Neighbourhood>
neighbourhoods_of(const analysis::CallTree& tree, analysis::Metric metric,
                  const std::function<bool(const analysis::Function&)>& matches);

struct TreeRow : Figures {
    /// Counts from 0.
    std::uint32_t depth = 0;
};

struct SummedTree {
    /// Depth first, with the heaviest callee first.
    std::vector<TreeRow> rows;
    /// How many rows were left out.
    std::size_t omitted = 0;
};

/// One tree for all inputs and threads. It keeps the `limit` heaviest rows. With `folds_recursion`,
/// a function that calls itself has one row for all those levels.
SummedTree sum_tree(const analysis::CallTree& tree, analysis::Metric metric, std::size_t limit,
                    bool folds_recursion);

} // namespace babelcall::plugin::graph
