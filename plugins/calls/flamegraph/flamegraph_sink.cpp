#include "flamegraph/flamegraph_sink.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/function_labels.hpp"
#include "analysis/labels.hpp"
#include "text/escape.hpp"
#include "text/json_writer.hpp"

namespace babelcall::plugin {
namespace {

#include "flamegraph_files.inc"

using Node = analysis::CallTree::Node;

std::string names_of_inputs(const analysis::Catalog& catalog)
{
    constexpr std::size_t most_names = 4;
    std::vector<std::string_view> names;
    for (const analysis::Process& process : catalog.processes()) {
        const std::string_view name = analysis::label_of(*process.origin);
        if (names.size() <= most_names && std::ranges::find(names, name) == names.end()) {
            names.push_back(names.size() < most_names ? name : "…");
        }
    }
    return names.empty() ? "Flame graph" : fmt::to_string(fmt::join(names, ", "));
}

} // namespace

FlameGraphSink::FlameGraphSink(const bt2::Setup& setup)
    : CallTreeSink{setup, {.by_thread = true}}, title_{setup.params.string("title")}
{}

void FlameGraphSink::write_title()
{
    for (const char c : text::printable(title_.value_or(names_of_inputs(spans().catalog())))) {
        if (c == '<' || c == '>' || c == '&') {
            output().print("&#{};", static_cast<int>(c));
        } else {
            output().buffer() += c;
        }
    }
}

// stacks.js describes the result.
void FlameGraphSink::write_data(const analysis::CallTree& tree, analysis::Metric metric)
{
    const analysis::Catalog& catalog = spans().catalog();
    analysis::FunctionLabels labels{catalog};
    text::JsonWriter json{output().buffer(), {.levels_with_lines = 1, .is_inert = true}};
    const auto write_array = [&](std::string_view name, const auto& items, const auto& write) {
        json.array_member(name, items, [&](const auto& item) {
            write(item);
            output().end_record();
        });
    };
    json.open('{');
    json.member("metric", analysis::name_of(metric));
    json.member("complete", is_complete());
    write_array("functions", catalog.functions(), [&](const analysis::Function& function) {
        json.object([&] {
            json.member("kind", analysis::name_of(function.kind));
            json.member("name", text::printable(analysis::name_of(function)));
            json.member("file", text::printable(function.file));
            json.member("label", text::printable(labels.short_label_of(function)));
        });
    });
    write_array("processes", catalog.processes(), [&](const analysis::Process& process) {
        json.value(text::printable(analysis::label_of(process)));
    });
    write_array("threads", catalog.threads(), [&](const analysis::Thread& thread) {
        json.object([&] {
            json.member("process", thread.process->index);
            json.member("name", text::printable(analysis::label_of(thread)));
            json.member("calls_cross", thread.calls_cross);
        });
    });
    write_array("parents", tree.nodes(), [&](const Node& node) {
        json.value(node.site.function ? std::int64_t{node.parent} : -1);
    });
    write_array("labels", tree.nodes(), [&](const Node& node) {
        json.value(node.site.function ? node.site.function->index
                                      : tree.roots()[node.root].thread->index);
    });
    write_array("weights", tree.nodes(),
                [&](const Node& node) { json.value(tree.weight_of(node, metric)); });
    json.close('}');
}

void FlameGraphSink::write(const analysis::CallTree& tree, analysis::Metric metric)
{
    std::string_view rest = page_html;
    for (std::size_t open = 0; (open = rest.find("{{")) != std::string_view::npos;) {
        const std::size_t close = rest.find("}}", open);
        const std::string_view slot = rest.substr(open + 2, close - open - 2);
        output().write(rest.substr(0, open));
        rest.remove_prefix(close + 2);
        if (slot == "title") {
            write_title();
        } else if (slot == "data") {
            write_data(tree, metric);
        } else if (slot == "style") {
            output().write(page_css);
        } else {
            output().print("{}\n{}", stacks_js, page_js);
        }
    }
    output().write(rest);
}

} // namespace babelcall::plugin
