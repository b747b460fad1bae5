#include "flamegraph/flamegraph_sink.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/labels.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin {
namespace {

#include "flamegraph_files.inc"

using Node = analysis::StackTotals::Node;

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

template <typename Items, typename Write>
void write_array(io::Output& output, std::string_view name, const Items& items, Write write_item)
{
    output.print(",\n\"{}\":[", name);
    const char* separator = "";
    for (const auto& item : items) {
        output.write(std::exchange(separator, ","));
        write_item(item);
    }
    output.write("]");
}

} // namespace

FlameGraphSink::FlameGraphSink(const bt2::Setup& setup)
    : SpanSink{setup, totals_}, title_{setup.params.string("title")},
      totals_{setup.params.choice<analysis::Metric>("metric"),
              analysis::StackTotals::Detail::Functions}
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

// Within a script element, `</script` and `<!--` are markup even in a string.
void FlameGraphSink::write_string(std::string_view text)
{
    std::string json;
    text::append_json_string(json, text::printable(text));
    for (const char c : json) {
        output().buffer() += c == '<' ? "\\u003c" : std::string_view{&c, 1};
    }
}

// stacks.js describes the result.
void FlameGraphSink::write_data()
{
    constexpr std::array metrics{"time", "cpu", "memory"};
    const analysis::Catalog& catalog = spans().catalog();
    io::Output& out = output();
    out.print(R"({{"metric":"{}")", metrics[static_cast<std::size_t>(totals_.metric())]);
    write_array(out, "functions", catalog.functions(), [&](const analysis::Function& function) {
        out.print(R"({{"kind":"{}","name":)", analysis::name_of(function.kind));
        write_string(analysis::name_of(function));
        out.write(R"(,"file":)");
        write_string(function.file);
        out.write("}");
    });
    write_array(out, "processes", catalog.processes(), [&](const analysis::Process& process) {
        write_string(analysis::label_of(process));
    });
    write_array(out, "threads", catalog.threads(), [&](const analysis::Thread& thread) {
        out.print(R"({{"process":{},"name":)", thread.process->index);
        write_string(analysis::label_of(thread));
        out.write("}");
    });
    write_array(out, "parents", totals_.nodes(), [&](const Node& node) {
        out.print("{}", node.site.function ? std::int64_t{node.parent} : -1);
    });
    write_array(out, "labels", totals_.nodes(), [&](const Node& node) {
        out.print("{}", node.site.function ? node.site.function->index : node.thread->index);
    });
    write_array(out, "weights", totals_.nodes(),
                [&](const Node& node) { out.print("{}", node.weight); });
    out.write("}");
}

void FlameGraphSink::write_view()
{
    components::warn_of_missing_spans(log(), spans());
    if (const auto warning = totals_.check_metric()) {
        log().warning("{}", *warning);
    }
    std::string_view rest = page_html;
    for (std::size_t open = 0; (open = rest.find("{{")) != std::string_view::npos;) {
        const std::size_t close = rest.find("}}", open);
        const std::string_view slot = rest.substr(open + 2, close - open - 2);
        output().write(rest.substr(0, open));
        rest.remove_prefix(close + 2);
        if (slot == "title") {
            write_title();
        } else if (slot == "data") {
            write_data();
        } else if (slot == "style") {
            output().write(page_css);
        } else {
            output().print("{}\n{}", stacks_js, page_js);
        }
    }
    output().write(rest);
}

} // namespace babelcall::plugin
