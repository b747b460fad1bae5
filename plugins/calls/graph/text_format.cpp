#include <fmt/core.h>

#include "analysis/display_names.hpp"
#include "graph/formats.hpp"
#include "text/escape.hpp"
#include "text/table.hpp"
#include "text/units.hpp"
#include "text/widths.hpp"

namespace babelcall::plugin::graph {
namespace {

using text::Table;
using Cells = std::vector<std::string>;

constexpr std::size_t width_without_terminal = 120;

class TextGraph {
public:
    TextGraph(const Graph& graph, analysis::UniqueNames& labels, io::Output& output)
        : graph_{graph}, labels_{labels}, output_{output}, width_{output.terminal_width().value_or(
                                                               width_without_terminal)}
    {}

    void write()
    {
        if (!graph_.is_complete) {
            output_.write("Incomplete: the input stopped early\n");
        }
        output_.print("{}: {}\n", analysis::title_of(graph_.metric),
                      graph_.sampled > 0 && graph_.traced > 0
                          ? fmt::format("{} sampled, {} traced. Each share is of its own kind",
                                        amount(graph_.sampled), amount(graph_.traced))
                          : amount(graph_.total()) + " in all");
        write_tree();
        for (const Neighbourhood& function : first_rows(graph_.functions, graph_.limit)) {
            write_neighbourhood(function);
        }
        if (graph_.functions.size() > graph_.limit) {
            output_.print("\n{} more functions match; limit=0 shows all\n",
                          text::human_count(graph_.functions.size() - graph_.limit));
        }
    }

private:
    std::string amount(std::uint64_t weight) const
    {
        return analysis::human_amount(weight, graph_.metric);
    }

    static std::string calls_of(const Figures& row)
    {
        return row.function->kind == analysis::FunctionKind::Traced ? text::human_count(row.calls)
                                                                    : "";
    }

    /// As in `app.c:3, 4, util.c:12`.
    static std::string call_lines_of(const Figures& row)
    {
        constexpr std::size_t most_lines = 4;
        std::string text;
        std::string_view file;
        for (const model::SourceLocation& line : first_rows(row.called_at, most_lines)) {
            text += text.empty() ? "" : ", ";
            text += std::exchange(file, line.file) == line.file ? std::to_string(line.line)
                                                                : analysis::label_of(line);
        }
        return row.called_at.size() > most_lines ? text + ", …" : text;
    }

    void write_tree()
    {
        // Deeper rows give their depth as a number, so that there is room for their names.
        const std::size_t deepest_indent = width_ / 5;
        Table table{"Call tree",
                    {{"Total"},
                     {"Share"},
                     {"Self", Table::Kind::Figure, 1},
                     {"Calls", Table::Kind::Figure, 2},
                     {"Function", Table::Kind::Text},
                     {"Called at", Table::Kind::Text}},
                    SIZE_MAX};
        for (const TreeRow& row : graph_.tree.rows) {
            std::string name(std::min<std::size_t>(row.depth, deepest_indent), ' ');
            name += row.depth > deepest_indent ? fmt::format("[{}] ", row.depth) : "";
            table.add_row([&] {
                return Cells{amount(row.total),
                             text::human_share(row.total, graph_.whole_of(row)),
                             amount(row.self),
                             calls_of(row),
                             name + labels_.label_of(*row.function),
                             call_lines_of(row)};
            });
        }
        table.write(width_, output_.buffer());
        text::write_omission(graph_.tree.omitted, 0, output_.buffer());
    }

    void write_neighbourhood(const Neighbourhood& function)
    {
        const std::string figures =
            fmt::format(": {}, {} of all", amount(function.total),
                        text::human_share(function.total, graph_.whole_of(function)));
        const std::string name = text::printable(labels_.label_of(*function.function));
        Table table{text::elide(name, std::max(width_, 2 * figures.size()) - figures.size()) +
                        figures,
                    {{"", Table::Kind::Figure},
                     {"Total"},
                     {"Share"},
                     {"Calls"},
                     {"Function", Table::Kind::Text},
                     {"Called at", Table::Kind::Text}},
                    SIZE_MAX};
        const auto add_row = [&](const char* role, const Figures& row, std::uint64_t weight) {
            table.add_row([&] {
                return Cells{role,
                             amount(weight),
                             text::human_share(weight, function.total),
                             calls_of(row),
                             labels_.label_of(*row.function),
                             call_lines_of(row)};
            });
        };
        const auto add_edges = [&](const char* role, const std::vector<Figures>& edges) {
            for (const Figures& edge : first_rows(edges, graph_.limit)) {
                add_row(std::exchange(role, ""), edge, edge.total);
            }
            if (edges.size() > graph_.limit) {
                table.add_row([&] {
                    return Cells{"",
                                 "",
                                 "",
                                 "",
                                 fmt::format("and {} more; limit=0 shows all",
                                             text::human_count(edges.size() - graph_.limit)),
                                 ""};
                });
            }
        };
        add_edges("called by", function.callers);
        add_row("itself", function, function.self);
        add_edges("calls", function.callees);
        table.write(width_, output_.buffer());
        output_.end_record();
    }

    const Graph& graph_;
    analysis::UniqueNames& labels_;
    io::Output& output_;
    std::size_t width_;
};

} // namespace

void write_text(const Graph& graph, analysis::UniqueNames& labels, io::Output& output)
{
    TextGraph{graph, labels, output}.write();
}

} // namespace babelcall::plugin::graph
