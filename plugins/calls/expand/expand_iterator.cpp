#include "expand/expand_iterator.hpp"

namespace babelcall::plugin {

bt2::Flow ExpandIterator::produce()
{
    bt2::Flow flow = bt2::Flow::End;
    try {
        flow = input_.read([this](bt2::Message message) { expander_->receive(message, input_); });
    } catch (...) {
        expander_->end_streams();
        throw;
    }
    if (flow == bt2::Flow::End) {
        expander_->end_streams();
    } else if (flow == bt2::Flow::Idle) {
        expander_->close_packets();
    }
    return flow;
}

bool ExpandIterator::seek_beginning()
{
    expander_ = std::make_unique<CallExpander>(*this, options_);
    return input_.seek_beginning();
}

} // namespace babelcall::plugin
