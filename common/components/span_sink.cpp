#include "components/span_sink.hpp"

namespace babelcall::components {

void SpanSink::write_end()
{
    builder_.finish();
    write_view();
}

void warn_of_missing_spans(const bt2::Logger& log, const analysis::SpanBuilder& spans)
{
    if (spans.catalog().tracks().empty()) {
        log.warning("The input has no timed calls and no samples");
    }
    if (spans.has_losses()) {
        log.warning("The tracer discarded events, so some calls are missing or lack their "
                    "callers. sink.calls.report says how many");
    }
}

} // namespace babelcall::components
