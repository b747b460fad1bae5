#include <fmt/format.h>

#include "diff/formats.hpp"
#include "flamegraph/page_writer.hpp"

namespace babelcall::plugin::diff {

void write_html(const Result& result, const Paired& paired, const analysis::Catalog& catalog,
                const analysis::CallTree& tree, const Runs& runs, io::Output& output)
{
    PageComparison comparison;
    comparison.base_scale = result.comparison.base_scale;
    comparison.representatives = result.matches.representatives();
    for (const analysis::CallTree::Root& root : tree.roots()) {
        comparison.is_base.push_back(runs.is_base(*root.origin));
    }
    for (const Row& row : result.comparison.rows) {
        if (row.is_significant) {
            comparison.significant.push_back(row.function);
        }
    }
    comparison.paired = paired.functions;
    for (const Row& row : paired.comparison.rows) {
        if (row.is_significant) {
            comparison.significant_pairs.push_back(row.function);
        }
    }
    comparison.notices.push_back(fmt::to_string(fmt::join(notes_on(result.comparison), " ")));
    if (result.verdict) {
        comparison.notices.push_back(fmt::format("{}.", fmt::join(describe_verdict(result), ". ")));
    }
    std::vector<std::string> labels;
    for (const analysis::Function& function : catalog.functions()) {
        const bool is_drawn = comparison.representatives[function.index] == &function;
        labels.push_back(
            is_drawn ? result.matches.labels().short_label_of(result.matches.labelled(function))
                     : "");
    }
    constexpr std::size_t most_names = 2;
    write_page({fmt::format("{} → {}", listed(result.base_inputs, most_names),
                            listed(result.new_inputs, most_names)),
                catalog, tree, result.comparison.metric, result.is_complete, std::move(labels),
                std::move(comparison)},
               output);
}

} // namespace babelcall::plugin::diff
