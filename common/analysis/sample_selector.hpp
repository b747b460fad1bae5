#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/catalog.hpp"
#include "analysis/conditions.hpp"
#include "analysis/decision.hpp"

namespace babelcall::analysis {

/// Decides on samples, and on which of their frames stay. A running task's frames continue its
/// thread's, so the two are judged as one stack.
class SampleSelector {
public:
    /// It adds to `decision`, which is that of the current record.
    SampleSelector(Catalog& catalog, ConditionTester& tester, Decision& decision)
        : catalog_{catalog}, tester_{tester}, decision_{decision}
    {}

    void decide(const model::Origin& origin, const model::Sample& sample);
    void decide(const model::Origin& origin, const model::TaskStack& report);

private:
    struct Task {
        std::vector<const model::Frame*> frames;
        /// Those that its report kept.
        std::vector<std::uint32_t> kept;
    };

    /// Sets the decision's frames. Returns the traits that any frame has.
    unsigned choose_frames(model::Frames own, model::Frames task);

    Catalog& catalog_;
    ConditionTester& tester_;
    Decision& decision_;
    absl::flat_hash_map<Decision::TaskKey, Task> tasks_;
};

} // namespace babelcall::analysis
