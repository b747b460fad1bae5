#include "diff/function_matches.hpp"

namespace babelcall::plugin::diff {
namespace {

PathPairs moved_files_of(const analysis::CallTree& tree, const Runs& runs)
{
    Paths base;
    Paths current;
    absl::flat_hash_set<std::pair<std::uint32_t, std::uint32_t>> seen;
    for (const analysis::CallTree::Node& node : tree.nodes()) {
        const analysis::Function* const function = node.site.function;
        if (function && seen.insert({node.root, function->index}).second) {
            (runs.is_base(*tree.roots()[node.root].origin) ? base : current).insert(function->file);
        }
    }
    return find_moved_files(base, current);
}

} // namespace

FunctionMatches::FunctionMatches(const analysis::Catalog& catalog, const analysis::CallTree& tree,
                                 const Runs& runs)
    : moved_files_{moved_files_of(tree, runs)}
{
    using Identity = std::tuple<analysis::FunctionKind, std::string_view, std::string_view>;
    absl::flat_hash_map<Identity, const analysis::Function*> by_identity;
    for (const analysis::Function& function : catalog.functions()) {
        by_identity[{function.kind, function.name, function.file}] = &function;
    }
    for (const analysis::Function& function : catalog.functions()) {
        const auto match = by_identity.find({function.kind, function.name, file_of(function)});
        representatives_.push_back(match == by_identity.end() ? &function : match->second);
        labelled_.push_back(representatives_.back() == &function ? &add_labelled(function)
                                                                 : nullptr);
    }
}

std::string_view FunctionMatches::file_of(const analysis::Function& function) const
{
    const auto moved = moved_files_.find(function.file);
    return moved == moved_files_.end() ? function.file : moved->second;
}

const analysis::Function& FunctionMatches::add_labelled(const analysis::Function& function)
{
    return distinct_.function(function.kind, function.name,
                              {file_of(function), 0, function.symbol});
}

} // namespace babelcall::plugin::diff
