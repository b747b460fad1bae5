#include "analysis/totals.hpp"

#include <fmt/core.h>

#include "analysis/display_names.hpp"
#include "base/grown_to.hpp"

namespace babelcall::analysis {
namespace {

/// Numbers groups from 0, as they are met.
class GroupNumbers {
public:
    explicit GroupNumbers(Grouping grouping) : grouping_{grouping} {}

    std::uint32_t of(const Site& site)
    {
        const Function& function = *site.function;
        if (grouping_ == Grouping::Line) {
            return number_in(lines_, {function.index, site.line});
        }
        std::optional<std::uint32_t>& number = base::grown_to(by_function_, function.index);
        if (!number) {
            number = grouping_ == Grouping::File ? number_in(files_, {function.kind, function.file})
                                                 : number_in(lines_, {function.index, 0});
        }
        return *number;
    }

private:
    template <typename Map>
    static std::uint32_t number_in(Map& map, const typename Map::key_type& key)
    {
        return map.try_emplace(key, static_cast<std::uint32_t>(map.size())).first->second;
    }

    Grouping grouping_;
    std::vector<std::optional<std::uint32_t>> by_function_;
    absl::flat_hash_map<std::pair<std::uint32_t, std::int64_t>, std::uint32_t> lines_;
    absl::flat_hash_map<std::pair<FunctionKind, std::string_view>, std::uint32_t> files_;
};

} // namespace

std::vector<GroupTotals> totals_by(const CallTree& tree, Grouping grouping,
                                   const RootFilter& includes,
                                   std::span<const Function* const> functions)
{
    struct Level {
        std::uint32_t group;
        Weights inclusive;
    };
    GroupNumbers numbers{grouping};
    std::vector<GroupTotals> totals;
    std::vector<std::uint32_t> times_on_path;
    std::vector<Level> path;
    const auto enter = [&](std::uint32_t index) {
        const CallTree::Node& node = tree.nodes()[index];
        if (!node.site.function) {
            return !includes || includes(tree.roots()[node.root]);
        }
        const Site site{functions.empty() ? node.site.function : functions[index], node.site.line};
        const std::uint32_t group = numbers.of(site);
        if (group == totals.size()) {
            totals.push_back({site.function, grouping == Grouping::Line ? site.line : 0});
            times_on_path.push_back(0);
        }
        totals[group].own.add(node.own);
        totals[group].calls.add(node.calls);
        ++times_on_path[group];
        path.push_back({group, node.own});
        return true;
    };
    tree.walk(enter, [&](std::uint32_t) {
        if (path.empty()) {
            return;
        }
        const Level level = path.back();
        path.pop_back();
        if (--times_on_path[level.group] == 0) {
            totals[level.group].inclusive.add(level.inclusive);
        }
        if (!path.empty()) {
            path.back().inclusive.add(level.inclusive);
        }
    });
    for (GroupTotals& group : totals) {
        // The tree knows only which calls are within another of the same function.
        if (grouping == Grouping::File && group.function->kind == FunctionKind::Traced) {
            group.calls.outermost_ns = group.calls.inclusive_ns = group.inclusive.time_ns;
        }
    }
    return totals;
}

std::string label_of(const Function& function, std::int64_t line, Grouping grouping,
                     UniqueNames& labels)
{
    if (grouping == Grouping::File) {
        return function.file.empty() ? fmt::format("[{}, no file]", name_of(function.kind))
                                     : function.file;
    }
    if (grouping == Grouping::Function || line <= 0) {
        return labels.label_of(function);
    }
    const std::string_view place = labels.place_of(function);
    return fmt::format("{} ({}{}{})", labels.distinct_name_of(function), place,
                       place.empty() ? "line " : ":", line);
}

} // namespace babelcall::analysis
