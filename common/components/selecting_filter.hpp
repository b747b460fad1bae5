#pragma once

#include <memory>

#include "analysis/span_builder.hpp"
#include "bt2/iterator.hpp"
#include "events/message_decoder.hpp"

namespace babelcall::components {

/// A filter whose conditions a view may apply in its place: see bt2::Role::Selects.
class SelectingFilter : public bt2::Filter {
public:
    /// For a sink that reads spans, once it is connected.
    static void take_over(const bt2::Producers& producers, analysis::SpanBuilder& spans,
                          events::MessageDecoder& decoder)
    {
        for (const bt2::Component* const component : producers.conditions) {
            const auto& filter = static_cast<const SelectingFilter&>(*component);
            spans.select(filter.conditions_);
            if (filter.options_.sources.are_given()) {
                decoder.use(filter.options_.sources);
            }
        }
    }

protected:
    SelectingFilter(const bt2::Setup& setup, analysis::Conditions conditions)
        : Filter{setup, bt2::Role::Selects},
          conditions_{std::make_shared<analysis::Conditions>(std::move(conditions))}, options_{
                                                                                          setup}
    {}

    std::shared_ptr<const analysis::Conditions> conditions_;
    events::DecodingOptions options_;
};

} // namespace babelcall::components
