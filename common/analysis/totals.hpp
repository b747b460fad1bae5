#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analysis/call_tree.hpp"
#include "analysis/unique_names.hpp"

namespace babelcall::analysis {

/// `Line` needs a tree that tells lines apart. A call's line is where its function is defined.
enum class Grouping : std::uint8_t { Function, Line, File };

/// What one function, line or file adds up to. A sample counts once, however often the group is in
/// it. The functions of a group are of one kind.
struct GroupTotals {
    /// For a file, the first of its functions.
    const Function* function = nullptr;
    /// 0 unless the group is a line, and that is known.
    std::int64_t line = 0;
    /// For calls, these hold the time of those in flight too.
    Weights inclusive;
    Weights own;
    /// For a file, `outermost_ns` and `inclusive_ns` are the time of `inclusive`.
    CallTotals calls;
};

using RootFilter = std::function<bool(const CallTree::Root&)>;

/// The groups under the roots that `includes` accepts, or under all, in the order of a walk.
/// `functions`, if given, has for each node the function to count it as.
std::vector<GroupTotals> totals_by(const CallTree& tree, Grouping grouping,
                                   const RootFilter& includes = {},
                                   std::span<const Function* const> functions = {});

/// As in `run (app.py)`, `run (app.py:12)` or `/srv/app.py`. It is not escaped for any output.
std::string label_of(const Function& function, std::int64_t line, Grouping grouping,
                     UniqueNames& labels);

} // namespace babelcall::analysis
