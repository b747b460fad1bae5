#include "collapsed/collapsed_sink.hpp"

#include "base/error.hpp"
#include "collapsed/folded_stacks.hpp"

namespace babelcall::plugin {

CollapsedSink::CollapsedSink(const bt2::Setup& setup)
    : CallTreeSink{setup,
                   {.by_thread = true, .by_line = true},
                   setup.params.string("compat") ? &austin_lines_ : nullptr},
      mimics_austin_{setup.params.string("compat").has_value()}, austin_lines_{output()}
{
    if (mimics_austin_ && setup.params.string("metric")) {
        throw base::Error{"`metric` cannot go with `compat`: mojo2austin takes its metric from the "
                          "profile's mode"};
    }
}

void CollapsedSink::write_so_far()
{
    austin_lines_.release_sample();
}

void CollapsedSink::write_view()
{
    if (!mimics_austin_) {
        CallTreeSink::write_view();
        return;
    }
    austin_lines_.release_sample();
    if (austin_lines_.has_skipped_calls()) {
        log().warning("Calls are left out, since compat=\"mojo2austin\" prints only samples");
    }
}

void CollapsedSink::write(const analysis::CallTree& tree, analysis::Metric metric)
{
    write_folded_stacks(tree, metric, output());
}

} // namespace babelcall::plugin
