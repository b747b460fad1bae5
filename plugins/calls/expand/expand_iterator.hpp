#pragma once

#include <memory>

#include "bt2/iterator.hpp"
#include "expand/call_expander.hpp"

namespace babelcall::plugin {

class ExpandIterator final : public bt2::Iterator {
public:
    ExpandIterator(const bt2::IteratorSetup& setup, const bt2::Filter& filter,
                   const events::DecodingOptions& options)
        : Iterator{setup}, options_{options}, input_{filter.open_input(*this)},
          expander_{std::make_unique<CallExpander>(*this, options)}
    {}

    bool can_seek_beginning() const override { return input_.can_seek_beginning(); }
    bool can_seek_forward() const override { return input_.can_seek_forward(); }

private:
    bt2::Flow produce() override;
    bool seek_beginning() override;

    const events::DecodingOptions& options_;
    bt2::Upstream input_;
    std::unique_ptr<CallExpander> expander_;
};

} // namespace babelcall::plugin
