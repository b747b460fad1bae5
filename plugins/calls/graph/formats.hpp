#pragma once

#include <span>

#include "analysis/unique_names.hpp"
#include "graph/call_graph.hpp"
#include "io/output.hpp"

namespace babelcall::plugin::graph {

struct Graph {
    analysis::Metric metric;
    bool is_complete;
    /// The weights of the whole run, which may both be of the same time.
    std::uint64_t sampled;
    std::uint64_t traced;
    /// The most functions to show, and the most callers and callees of each.
    std::size_t limit;
    std::vector<Neighbourhood> functions;
    SummedTree tree;

    std::uint64_t total() const { return sampled > 0 ? sampled : traced; }
    /// What the row's share is of.
    std::uint64_t whole_of(const Figures& row) const
    {
        return row.function->kind == analysis::FunctionKind::Traced ? traced : sampled;
    }
};

void write_text(const Graph& graph, analysis::UniqueNames& labels, io::Output& output);
void write_json(const Graph& graph, io::Output& output);

template <typename Row>
std::span<const Row> first_rows(const std::vector<Row>& rows, std::size_t limit)
{
    return std::span{rows}.first(std::min(limit, rows.size()));
}

} // namespace babelcall::plugin::graph
