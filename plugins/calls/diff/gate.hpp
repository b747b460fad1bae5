#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "diff/comparison.hpp"

namespace babelcall::plugin::diff {

/// What `fail-above` asks: whether the new run is worse by more than some percentage.
class Gate {
public:
    struct Verdict {
        double percent;
        bool has_total_grown = false;
        /// Those that matter and grew by more, the greatest growth first.
        std::vector<Row> functions = {};

        bool fails() const { return has_total_grown || !functions.empty(); }
    };

    /// Throws unless `limit` is as in `10%`.
    explicit Gate(std::string_view limit);

    /// `comparison` must be by function.
    Verdict judge(const Comparison& comparison) const;

private:
    double percent_ = 0;
};

} // namespace babelcall::plugin::diff
