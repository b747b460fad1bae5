#pragma once

#include <optional>

#include "expand/call_expander.hpp"

namespace babelcall::plugin {

/// Select decides message by message, and a batch holds many calls. So from the first sign of
/// batches, its input goes through what filter.calls.expand does.
class ExpandingStage final : public bt2::Upstream::Stage {
public:
    /// `owner` makes the new messages.
    ExpandingStage(bt2::Upstream input, bt2::Iterator& owner, events::DecodingOptions options)
        : input_{std::move(input)}, owner_{owner}, options_{std::move(options)}
    {}

private:
    bt2::Flow produce(std::vector<bt2::Shared<bt2::Message>>& output) override;
    bt2::Upstream& input() override { return input_; }
    void rewind() override { expander_.reset(); }
    std::unique_ptr<Stage> start_again() const override
    {
        return std::make_unique<ExpandingStage>(input_.read_again(), owner_, options_.silenced());
    }

    bt2::Upstream input_;
    bt2::Iterator& owner_;
    events::DecodingOptions options_;
    std::optional<CallExpander> expander_;
};

} // namespace babelcall::plugin
