#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "bt2/iterator.hpp"
#include "select/held_events.hpp"
#include "select/look_ahead.hpp"

namespace babelcall::plugin {

/// Sends what an EventChooser keeps, or everything as it is if the sink applies the conditions.
class SelectIterator final : public bt2::Iterator {
public:
    /// `conditions` is as for EventChooser.
    SelectIterator(const bt2::IteratorSetup& setup, const bt2::Filter& filter,
                   std::shared_ptr<const analysis::Conditions> conditions,
                   const events::DecodingOptions& options);

    bool can_seek_beginning() const override { return input_.can_seek_beginning(); }
    bool can_seek_forward() const override { return input_.can_seek_forward(); }

private:
    using Clock = std::chrono::steady_clock;

    /// One pass over the input.
    struct Pass {
        explicit Pass(SelectIterator& owner)
            : chooser{owner.conditions_, owner.options_, held},
              streams{owner, chooser.decoder().origins(), owner.filter_.log()}, held{owner, streams}
        {}

        MessageChooser chooser;
        MadeStreams streams;
        HeldEvents held;
        std::optional<LookAhead> look_ahead;
        bool has_tried_look_ahead = false;
        std::optional<Clock::time_point> delayed_since;
    };

    bt2::Flow produce() override;
    bool seek_beginning() override;

    void reduce_held();
    void keep_undecided();
    void stop_waiting_when_idle();
    void finish();

    const bt2::Filter& filter_;
    std::shared_ptr<const analysis::Conditions> conditions_;
    const events::DecodingOptions& options_;
    bt2::Upstream input_;
    std::unique_ptr<Pass> pass_;
    bool has_warned_ = false;
};

} // namespace babelcall::plugin
