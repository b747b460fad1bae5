#include "flamegraph/page_writer.hpp"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "analysis/display_names.hpp"
#include "text/escape.hpp"
#include "text/json_writer.hpp"

namespace babelcall::plugin {
namespace {

#include "page_files.inc"

using Node = analysis::CallTree::Node;
using Root = analysis::CallTree::Root;

void write_title(const Page& page, io::Output& output)
{
    for (const char c : text::printable(page.title)) {
        if (c == '<' || c == '>' || c == '&') {
            output.print("&#{};", static_cast<int>(c));
        } else {
            output.buffer() += c;
        }
    }
}

/// page/data.js describes the result.
class DataWriter {
public:
    DataWriter(const Page& page, io::Output& output)
        : page_{page}, output_{output}, json_{output.buffer(),
                                              {.levels_with_lines = 1, .is_inert = true}}
    {}

    void write()
    {
        json_.object([&] {
            json_.member("metric", analysis::name_of(page_.metric));
            json_.member("complete", page_.is_complete);
            write_functions();
            page_.comparison ? write_comparison(*page_.comparison) : write_threads();
            write_nodes();
        });
    }

private:
    template <typename Items, typename Write>
    void write_array(std::string_view name, const Items& items, Write write_item)
    {
        json_.array_member(name, items, [&](const auto& item) {
            write_item(item);
            output_.end_record();
        });
    }

    void write_functions()
    {
        write_array("functions", page_.catalog.functions(), [&](const analysis::Function& each) {
            json_.object([&] {
                json_.member("kind", analysis::name_of(each.kind));
                json_.member("name", text::printable(analysis::name_of(each)));
                if (!each.symbol.empty()) {
                    json_.member("whole_name", text::printable(each.name));
                }
                json_.member("file", text::printable(each.file));
                json_.member("label", text::printable(page_.labels[each.index]));
            });
        });
    }

    void write_threads()
    {
        write_array("processes", page_.catalog.processes(), [&](const analysis::Process& process) {
            json_.value(text::printable(analysis::label_of(process)));
        });
        write_array("threads", page_.tree.roots(), [&](const Root& root) {
            json_.object([&] {
                json_.member("process", root.thread->process->index);
                json_.member("name", text::printable(analysis::label_of(*root.thread)));
                json_.member("calls_cross", root.thread->calls_cross);
                json_.member("is_sampled", root.is_sampled);
            });
        });
    }

    void write_comparison(const PageComparison& comparison)
    {
        absl::flat_hash_set<const model::Origin*> crossing;
        for (const analysis::Thread& thread : page_.catalog.threads()) {
            if (thread.calls_cross) {
                crossing.insert(thread.process->origin);
            }
        }
        std::size_t index = 0;
        write_array("threads", page_.tree.roots(), [&](const Root& root) {
            json_.object([&] {
                json_.member("name", text::printable(analysis::label_of(*root.origin)));
                json_.member("calls_cross", !root.is_sampled && crossing.contains(root.origin));
                json_.member("is_sampled", root.is_sampled);
                json_.member("is_base", comparison.is_base[index++]);
            });
        });
        json_.key("comparison");
        json_.object([&] {
            json_.member("base_scale", comparison.base_scale);
            write_array("notices", comparison.notices,
                        [&](const std::string& notice) { json_.value(text::printable(notice)); });
            const auto write_index = [&](const analysis::Function* function) {
                json_.value(function ? std::int64_t{function->index} : -1);
            };
            write_array("significant", comparison.significant, write_index);
            write_array("paired", comparison.paired, write_index);
            write_array("significant_pairs", comparison.significant_pairs, write_index);
        });
    }

    std::uint32_t index_of(const analysis::Function& function) const
    {
        return page_.comparison ? page_.comparison->representatives[function.index]->index
                                : function.index;
    }

    void write_nodes()
    {
        const analysis::CallTree& tree = page_.tree;
        write_array("parents", tree.nodes(), [&](const Node& node) {
            json_.value(node.site.function ? std::int64_t{node.parent} : -1);
        });
        write_array("labels", tree.nodes(), [&](const Node& node) {
            json_.value(node.site.function ? index_of(*node.site.function) : node.root);
        });
        write_array("lines", tree.nodes(), [&](const Node& node) {
            json_.value(tree.roots()[node.root].is_sampled ? node.site.line : 0);
        });
        json_.key("weights");
        json_.object([&] {
            for (std::size_t index = 0; index < analysis::metric_count; ++index) {
                const auto metric = static_cast<analysis::Metric>(index);
                const auto weighs = [&](const Node& node) {
                    return tree.weight_of(node, metric) > 0;
                };
                // A comparison's significance holds for one metric.
                if (metric == page_.metric ||
                    (!page_.comparison && std::ranges::any_of(tree.nodes(), weighs))) {
                    write_array(analysis::name_of(metric), tree.nodes(), [&](const Node& node) {
                        json_.value(tree.weight_of(node, metric));
                    });
                }
            }
        });
        write_counts("calls", [](const Node& node) { return node.calls.calls; });
        write_counts("raised", [](const Node& node) { return node.calls.raised; });
        write_counts("unfinished", [](const Node& node) { return node.unfinished; });
    }

    template <typename Count>
    void write_counts(std::string_view name, Count count_of)
    {
        const bool has_any = std::ranges::any_of(page_.tree.nodes(), count_of);
        write_array(name, page_.tree.nodes(), [&](const Node& node) {
            if (has_any) {
                json_.value(count_of(node));
            }
        });
    }

    const Page& page_;
    io::Output& output_;
    text::JsonWriter json_;
};

} // namespace

void write_page(const Page& page, io::Output& output)
{
    std::string_view rest = page_html;
    for (std::size_t open = 0; (open = rest.find("{{")) != std::string_view::npos;) {
        const std::size_t close = rest.find("}}", open);
        const std::string_view slot = rest.substr(open + 2, close - open - 2);
        output.write(rest.substr(0, open));
        rest.remove_prefix(close + 2);
        if (slot == "title") {
            write_title(page, output);
        } else if (slot == "data") {
            DataWriter{page, output}.write();
        } else {
            output.write(slot == "style" ? page_style : page_script);
        }
    }
    output.write(rest);
}

} // namespace babelcall::plugin
