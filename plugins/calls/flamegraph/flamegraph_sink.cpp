#include "flamegraph/flamegraph_sink.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/display_names.hpp"
#include "analysis/unique_names.hpp"
#include "flamegraph/page_writer.hpp"

namespace babelcall::plugin {
namespace {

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
    : CallTreeSink{setup, {.by_thread = true, .by_line = true, .has_awaits = true}},
      title_{setup.params.string("title")}
{}

void FlameGraphSink::write(const analysis::CallTree& tree, analysis::Metric metric)
{
    const analysis::Catalog& catalog = spans().catalog();
    Page page{title_.value_or(names_of_inputs(catalog)), catalog, tree, metric, is_complete(), {}};
    analysis::UniqueNames labels{catalog};
    for (const analysis::Function& function : catalog.functions()) {
        page.labels.push_back(labels.short_label_of(function));
    }
    write_page(page, output());
}

} // namespace babelcall::plugin
