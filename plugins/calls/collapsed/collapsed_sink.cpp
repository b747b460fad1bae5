#include "collapsed/collapsed_sink.hpp"

#include "base/error.hpp"
#include "collapsed/folded_stacks.hpp"
#include "components/span_sink.hpp"

namespace babelcall::plugin {

CollapsedSink::CollapsedSink(const bt2::Setup& setup)
    : FileSink{setup, setup.params.string("compat")
                          ? static_cast<model::RecordHandler&>(austin_lines_)
                          : spans_},
      mimics_austin_{setup.params.string("compat").has_value()}, austin_lines_{output()},
      totals_{setup.params.choice<analysis::Metric>("metric"), analysis::StackTotals::Detail::Lines}
{
    if (mimics_austin_ && setup.params.string("metric")) {
        throw base::Error{"`metric` cannot go with `compat`: mojo2austin takes its metric from the "
                          "profile's mode"};
    }
}

void CollapsedSink::on_idle()
{
    austin_lines_.release_sample();
    FileSink::on_idle();
}

void CollapsedSink::write_end()
{
    if (mimics_austin_) {
        austin_lines_.release_sample();
        if (austin_lines_.has_skipped_calls()) {
            log().warning("Calls are left out, since compat=\"mojo2austin\" prints only samples");
        }
        return;
    }
    spans_.finish();
    components::warn_of_missing_spans(log(), spans_);
    if (const auto warning = totals_.check_metric()) {
        log().warning("{}", *warning);
    }
    write_folded_stacks(totals_, output());
}

} // namespace babelcall::plugin
