#include "expand/expand_iterator.hpp"

namespace babelcall::plugin {

bt2::Flow ExpandIterator::produce()
{
    return expander_->read(input_);
}

bool ExpandIterator::seek_beginning()
{
    expander_ = std::make_unique<CallExpander>(*this, options_);
    return input_.seek_beginning();
}

} // namespace babelcall::plugin
