#include "select/expanding_stage.hpp"

#include "events/batch_decoder.hpp"

namespace babelcall::plugin {

bt2::Flow ExpandingStage::produce(std::vector<bt2::Shared<bt2::Message>>& output)
{
    const bt2::Iterator::Diversion diversion{owner_, output};
    if (expander_) {
        return expander_->read(input_);
    }
    return input_.read([&](bt2::Message message) {
        if (!expander_ && events::shows_batches(message)) {
            expander_.emplace(owner_, options_);
        }
        if (expander_) {
            expander_->receive(message, input_);
        } else {
            output.emplace_back(message);
        }
    });
}

} // namespace babelcall::plugin
