#include "graph/graph_sink.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "graph/formats.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin {
namespace {

constexpr std::size_t neighbours_in_text = 10;
constexpr std::size_t tree_rows_in_text = 100;

} // namespace

GraphSink::GraphSink(const bt2::Setup& setup)
    : CallTreeSink{setup, {.has_call_lines = true}}, patterns_{setup.params.strings("function")},
      matcher_{setup.params.patterns("function")},
      format_{setup.params.choice<Format>("format").value_or(Format::Text)},
      limit_{
          setup.params.count("limit").value_or(matcher_ ? neighbours_in_text : tree_rows_in_text)}
{
    if (limit_ == 0 || (format_ == Format::Json && !setup.params.count("limit"))) {
        limit_ = SIZE_MAX;
    }
}

void GraphSink::write(const analysis::CallTree& tree, analysis::Metric metric)
{
    graph::Graph graph{metric, is_complete(), tree.total_weight(metric, true),
                       tree.total_weight(metric, false), limit_};
    if (matcher_ || format_ == Format::Json) {
        graph.functions =
            graph::neighbourhoods_of(tree, metric, [&](const analysis::Function& function) {
                return !matcher_ || matcher_->matches_name(function.qualified_name, function.name);
            });
    }
    if (matcher_) {
        std::stable_partition(
            graph.functions.begin(), graph.functions.end(), [&](const graph::Figures& match) {
                return std::ranges::count(patterns_, match.function->qualified_name) > 0;
            });
        if (graph.functions.empty()) {
            log().warning("No function's name matches `{}`",
                          text::excerpt(fmt::to_string(fmt::join(patterns_, "` or `"))));
        }
    } else {
        graph.tree = graph::sum_tree(tree, metric, limit_, format_ == Format::Text);
    }
    if (format_ == Format::Json) {
        graph::write_json(graph, output());
    } else {
        analysis::UniqueNames labels{spans().catalog()};
        graph::write_text(graph, labels, output());
    }
}

} // namespace babelcall::plugin
