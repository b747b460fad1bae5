#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "diff/comparison.hpp"

namespace babelcall::plugin::diff {

/// What `fail-above` asks: whether the new run is worse by more than some percentage.
class Gate {
public:
    enum class Outcome : std::uint8_t { Passed, Failed, Inconclusive };

    struct Verdict {
        double percent;
        Outcome outcome = Outcome::Passed;
        /// What grew by more and matters, the greatest growth first. The total has no function.
        std::vector<Row> causes = {};
        /// After a failure: what grew as well, but may only have waited for the causes.
        std::vector<Row> followers = {};
        /// The causes are significant, but the wait for a processor explains them.
        bool lacked_processors = false;
    };

    /// Throws unless `limit` is as in `10%`.
    explicit Gate(std::string_view limit);

    /// `comparison` must be by function, with renames followed.
    Verdict judge(const Comparison& comparison) const;

private:
    bool is_explained_by_waiting(const Comparison& comparison, const Verdict& verdict) const;

    double percent_ = 0;
};

} // namespace babelcall::plugin::diff
