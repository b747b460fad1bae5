#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/call_tree.hpp"
#include "analysis/catalog.hpp"
#include "io/output.hpp"

namespace babelcall::plugin {

/// What makes a page that of two runs. Its tree has a root for each input.
struct PageComparison {
    /// By root.
    std::vector<bool> is_base;
    /// Multiplies the weights of the base run.
    double base_scale = 1;
    /// By function: the one that stands for it, which is itself or its match in the other run.
    std::span<const analysis::Function* const> representatives;
    std::vector<const analysis::Function*> significant;
    /// By node: its function once renames are followed. And those of them that are significant.
    std::span<const analysis::Function* const> paired;
    std::vector<const analysis::Function*> significant_pairs;
    std::vector<std::string> notices;
};

struct Page {
    std::string title;
    const analysis::Catalog& catalog;
    const analysis::CallTree& tree;
    analysis::Metric metric;
    bool is_complete;
    /// By function. Those that are drawn must differ.
    std::vector<std::string> labels;
    std::optional<PageComparison> comparison = std::nullopt;
};

/// Fills page/page.html with the summed stacks, and with the scripts that draw them.
void write_page(const Page& page, io::Output& output);

} // namespace babelcall::plugin
