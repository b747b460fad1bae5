#include "diff/renames.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <tuple>

#include <absl/container/btree_map.h>
#include <absl/strings/ascii.h>

namespace babelcall::plugin::diff {
namespace {

using analysis::CallTree;
using analysis::Function;

/// One run's stacks, whatever their inputs and lines.
struct Branch {
    const Function* function = nullptr;
    double weight = 0;
    /// By the function's index.
    absl::btree_map<std::uint32_t, std::uint32_t> callees = {};
};

/// The name less the numbers of its lambdas, as in GCC's `{lambda()#2}` and Clang's `$_1`. Empty if
/// it has none.
std::string family_of(const Function& function)
{
    std::string family;
    bool is_in_number = false;
    for (const char c : function.name) {
        is_in_number = absl::ascii_isdigit(static_cast<unsigned char>(c)) &&
                       (is_in_number || family.ends_with(")#") || family.ends_with("$_"));
        family.append(is_in_number ? 0 : 1, c);
    }
    return family.size() < function.name.size() ? family : "";
}

class RenameFinder {
public:
    RenameFinder(const CallTree& tree, const Comparison& comparison, const Runs& runs,
                 const FunctionMatches& matches)
        : tree_{tree}
    {
        std::vector<bool> is_base;
        for (const CallTree::Root& root : tree.roots()) {
            is_base.push_back(runs.is_base(*root.origin));
        }
        const std::vector<analysis::Weights> inclusive = tree.inclusive_weights();
        for (const CallTree::Node& node : tree.nodes()) {
            if (!node.site.function) {
                branches_of_nodes_.push_back(is_base[node.root] ? base_top : new_top);
                continue;
            }
            const Function* const function = matches.representatives()[node.site.function->index];
            const auto [place, is_new] =
                branches_[branches_of_nodes_[node.parent]].callees.try_emplace(
                    function->index, static_cast<std::uint32_t>(branches_.size()));
            branches_of_nodes_.push_back(place->second);
            Branch& branch = is_new ? branches_.emplace_back(Branch{function})
                                    : branches_[branches_of_nodes_.back()];
            if (tree.roots()[node.root].has(comparison.metric)) {
                branch.weight += static_cast<double>(inclusive[node.index].in(comparison.metric)) *
                                 (is_base[node.root] ? comparison.base_scale : 1);
            }
        }
        for (const Row& row : comparison.rows) {
            growths_[row.function] = row.total;
        }
    }

    std::vector<const Function*> find()
    {
        for (waiting_ = {{base_top, new_top}}; !waiting_.empty();) {
            const auto [before, after] = waiting_.back();
            waiting_.pop_back();
            branches_[before].function = branches_[after].function;
            pair_callees(branches_[before], branches_[after]);
        }
        std::vector<const Function*> functions;
        functions.reserve(tree_.nodes().size());
        for (const std::uint32_t branch : branches_of_nodes_) {
            functions.push_back(branches_[branch].function);
        }
        return functions;
    }

private:
    using Indexes = std::vector<std::uint32_t>;
    static constexpr std::uint32_t base_top = 0;
    static constexpr std::uint32_t new_top = 1;

    double weight_below(const Branch& caller, const Function& function) const
    {
        const auto callee = caller.callees.find(function.index);
        return callee == caller.callees.end() ? 0 : branches_[callee->second].weight;
    }

    /// The heaviest callees that may have another name below `other`. `sign` is that of a growth
    /// from the other run to this one.
    Indexes candidates(const Branch& caller, const Branch& other, double remnant, double sign)
    {
        Indexes found;
        for (const auto& [function, index] : caller.callees) {
            const Branch& callee = branches_[index];
            const bool is_only_here =
                weight_below(other, *callee.function) < remnant * callee.weight &&
                sign * growths_[callee.function] > callee.weight / 2;
            if (callee.weight > 0 && (is_only_here || !family(*callee.function).empty())) {
                found.push_back(index);
            }
        }
        constexpr std::size_t most = 64;
        std::ranges::stable_sort(found, std::greater{},
                                 [&](std::uint32_t index) { return branches_[index].weight; });
        found.resize(std::min(found.size(), most));
        return found;
    }

    /// How unlike two callees are; infinite if one cannot be the other.
    double distance(const Branch& before, const Branch& after, bool has_remnant)
    {
        const double imbalance = std::abs(std::log(after.weight / before.weight));
        const std::string& kin = family(*before.function);
        const bool are_kin = !kin.empty() && kin == family(*after.function);
        // A lambda may get a name, but is a candidate even where it stays.
        const bool stays = growths_[before.function] > -before.weight / 2 ||
                           growths_[after.function] < after.weight / 2;
        if (before.function->kind != after.function->kind ||
            (!are_kin && (stays || (has_remnant && imbalance > std::log(1.5))))) {
            return INFINITY;
        }
        const auto shared = std::ranges::count_if(before.callees, [&](const auto& callee) {
            return after.callees.contains(callee.first);
        });
        // A frame that is only mislabelled keeps its callees.
        if (!are_kin && has_remnant && shared == 0 && !before.callees.empty()) {
            return INFINITY;
        }
        const auto most = std::max({before.callees.size(), after.callees.size(), std::size_t{1}});
        constexpr double same_name = 0.2;
        return imbalance - static_cast<double>(shared) / static_cast<double>(most) -
               (before.function->name == after.function->name ? same_name : 0);
    }

    void pair_callees(const Branch& before, const Branch& after)
    {
        // A function that grew fifty-fold at most is no newcomer: that is a regression.
        const Indexes arrivals = candidates(after, before, 0.02, 1);
        std::vector<std::tuple<double, std::uint32_t, std::uint32_t>> pairs;
        for (const std::uint32_t old : candidates(before, after, 0.1, -1)) {
            for (const std::uint32_t arrival : arrivals) {
                const bool has_remnant = weight_below(after, *branches_[old].function) > 0 ||
                                         weight_below(before, *branches_[arrival].function) > 0;
                pairs.emplace_back(distance(branches_[old], branches_[arrival], has_remnant), old,
                                   arrival);
            }
        }
        std::ranges::sort(pairs);
        absl::flat_hash_set<std::uint32_t> taken;
        const auto take = [&](std::uint32_t old, std::uint32_t arrival) {
            if (!taken.contains(old) && !taken.contains(arrival)) {
                taken.insert({old, arrival});
                waiting_.emplace_back(old, arrival);
            }
        };
        for (const auto& [cost, old, arrival] : pairs) {
            if (std::isfinite(cost)) {
                take(old, arrival);
            }
        }
        for (const auto& [function, old] : before.callees) {
            if (const auto same = after.callees.find(function); same != after.callees.end()) {
                take(old, same->second);
            }
        }
    }

    const std::string& family(const Function& function)
    {
        const auto [place, is_new] = families_.try_emplace(&function);
        return is_new ? place->second = family_of(function) : place->second;
    }

    const CallTree& tree_;
    std::deque<Branch> branches_ = std::deque<Branch>(2);
    Indexes branches_of_nodes_;
    /// In the whole run, with callees.
    absl::flat_hash_map<const Function*, double> growths_;
    absl::node_hash_map<const Function*, std::string> families_;
    /// Branches of the two runs that are one, and whose callees are yet to be paired.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> waiting_;
};

} // namespace

std::vector<const Function*> follow_renames(const CallTree& tree, const Comparison& comparison,
                                            const Runs& runs, const FunctionMatches& matches)
{
    return RenameFinder{tree, comparison, runs, matches}.find();
}

} // namespace babelcall::plugin::diff
