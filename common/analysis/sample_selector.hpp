#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/catalog.hpp"
#include "analysis/conditions.hpp"

namespace babelcall::analysis {

/// What stays of a sample or of a task's report.
struct FrameChoice {
    /// An origin's index, a pid and a task's id.
    using TaskKey = std::tuple<std::uint32_t, std::int64_t, std::uint64_t>;

    /// Whether anything differs from the record as it came.
    bool is_changed = false;
    /// The frames to keep, by their place among the record's own and then its task's.
    std::vector<std::uint32_t> places;
    /// The task whose frames the record reports, or takes.
    std::optional<TaskKey> task;
};

/// Decides on samples, and on which of their frames stay. A running task's frames continue its
/// thread's, so the two are judged as one stack.
class SampleSelector {
public:
    SampleSelector(Catalog& catalog, ConditionTester& tester) : catalog_{catalog}, tester_{tester}
    {}

    // Each returns whether the record is kept, and leaves in it only the frames that stay. Those
    // last until the next record.
    bool select(const model::Stamp& stamp, model::Sample& sample);
    bool select(const model::Origin& origin, model::TaskStack& report);
    /// Whether the time that a task spends at the place of this report meets the conditions.
    bool wants_wait(const model::Origin& origin, const model::TaskStack& report);

    /// Of the latest record that was kept.
    const FrameChoice& choice() const { return choice_; }

private:
    struct Task {
        std::vector<const model::Frame*> frames;
        /// The places of those that its report kept.
        std::vector<std::uint32_t> kept;
    };

    /// Sets the choice's places. Returns the traits that any frame has.
    unsigned choose_frames(model::Frames own, model::Frames task);
    model::Frames chosen_frames(model::Frames own, model::Frames task);

    Catalog& catalog_;
    ConditionTester& tester_;
    FrameChoice choice_;
    std::vector<const model::Frame*> frames_;
    absl::flat_hash_map<FrameChoice::TaskKey, Task> tasks_;
};

} // namespace babelcall::analysis
