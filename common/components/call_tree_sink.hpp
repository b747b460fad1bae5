#pragma once

#include "analysis/call_tree.hpp"
#include "components/span_sink.hpp"

namespace babelcall::components {

inline constexpr bt2::ParamSpec metric_param{
    "metric", bt2::ParamType::Choice,
    "What weighs a stack. Default: time, or memory if the input has nothing else.",
    "time|cpu|memory|gc|await"};
/// Its choices are those of analysis::Grouping.
inline constexpr bt2::ParamSpec by_param{"by", bt2::ParamType::Choice,
                                         "What each row adds up. Default: function.",
                                         "function|line|file"};

/// Adds the trees of awaits if `metric_param` asks for them.
inline analysis::CallTree::Shape shaped_for_metric(analysis::CallTree::Shape shape,
                                                   const bt2::Params& params)
{
    shape.has_awaits |= params.choice<analysis::Metric>("metric") == analysis::Metric::Await;
    return shape;
}

/// A sink that turns the call tree into one file. Its table may have `metric_param`.
class CallTreeSink : public SpanSink {
protected:
    CallTreeSink(const bt2::Setup& setup, analysis::CallTree::Shape shape)
        : SpanSink{setup, tree_}, tree_{shaped_for_metric(shape, setup.params)},
          metric_{setup.params.choice<analysis::Metric>("metric")}
    {}

    virtual void write(const analysis::CallTree& tree, analysis::Metric metric) = 0;

    void write_view() override
    {
        warn_of_missing_spans(log(), spans());
        const auto [metric, warning] = analysis::choose_metric(tree_, metric_);
        if (!warning.empty()) {
            log().warning("{}", warning);
        }
        write(tree_, metric);
    }

private:
    analysis::CallTree tree_;
    std::optional<analysis::Metric> metric_;
};

} // namespace babelcall::components
