#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>

#include "bt2/iterator.hpp"
#include "select/event_chooser.hpp"

namespace babelcall::plugin {

/// Copies samples and the reports of tasks with the frames that a selection leaves them.
class FrameRewriter {
public:
    /// `owner` is only remembered here.
    explicit FrameRewriter(const bt2::Iterator& owner) : owner_{owner} {}

    /// The message to send: this one, unless its fate changes it.
    bt2::Shared<bt2::Message> apply(const EventChooser::Fate& fate, bt2::Message message);

private:
    const bt2::Iterator& owner_;
    /// Each task's latest, as it came.
    absl::flat_hash_map<analysis::FrameChoice::TaskKey, bt2::Shared<bt2::Message>> reports_;
    std::vector<bt2::Field> frames_;
};

} // namespace babelcall::plugin
