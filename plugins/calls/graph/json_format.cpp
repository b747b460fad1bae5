#include "analysis/display_names.hpp"
#include "graph/formats.hpp"
#include "text/json_writer.hpp"

namespace babelcall::plugin::graph {

void write_json(const Graph& graph, io::Output& output)
{
    text::JsonWriter json{output.buffer(), {.levels_with_lines = 2, .is_spaced = true}};
    const bool is_memory = graph.metric == analysis::Metric::Memory;
    const std::string_view total_key = is_memory ? "total_bytes" : "total_ns";
    const std::string_view self_key = is_memory ? "self_bytes" : "self_ns";
    const auto write_figures = [&](const Figures& row) {
        json.member("function", row.function->name);
        json.member("file", row.function->file);
        json.member("kind", analysis::name_of(row.function->kind));
        json.member("calls", row.calls);
        json.member("samples", row.samples);
        json.member(total_key, row.total);
        json.array_member("called_at", row.called_at, [&](const model::SourceLocation& line) {
            json.object([&] {
                json.member("file", line.file);
                json.member("line", line.line);
            });
        });
    };
    const auto write_rows = [&](std::string_view name, const auto& rows, const auto& write) {
        json.array_member(name, first_rows(rows, graph.limit), [&](const auto& row) {
            json.object([&] { write(row); });
            output.end_record();
        });
    };
    json.object([&] {
        json.member("complete", graph.is_complete);
        json.member("metric", analysis::name_of(graph.metric));
        json.member(total_key, graph.total());
        if (!is_memory) {
            json.member("sampled_ns", graph.sampled);
            json.member("traced_ns", graph.traced);
        }
        write_rows("functions", graph.functions, [&](const Neighbourhood& row) {
            write_figures(row);
            json.member(self_key, row.self);
            write_rows("callers", row.callers, write_figures);
            write_rows("callees", row.callees, write_figures);
        });
        write_rows("tree", graph.tree.rows, [&](const TreeRow& row) {
            json.member("depth", row.depth);
            write_figures(row);
            json.member(self_key, row.self);
        });
    });
}

} // namespace babelcall::plugin::graph
