#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/decision.hpp"
#include "bt2/iterator.hpp"

namespace babelcall::plugin {

/// Copies samples and the reports of tasks with the frames that a decision leaves them.
class FrameRewriter {
public:
    /// `owner` is only remembered here.
    explicit FrameRewriter(const bt2::Iterator& owner) : owner_{owner} {}

    /// The message to send: this one, unless the verdict is to rewrite it.
    bt2::Shared<bt2::Message> apply(const analysis::Decision& decision, bt2::Message message);
    void forget_tasks() { reports_.clear(); }

private:
    const bt2::Iterator& owner_;
    /// Each task's latest, as it came.
    absl::flat_hash_map<analysis::Decision::TaskKey, bt2::Shared<bt2::Message>> reports_;
    std::vector<bt2::Field> frames_;
};

} // namespace babelcall::plugin
