#include "components/span_sink.hpp"

#include <algorithm>

namespace babelcall::components {

void SpanSink::write_end()
{
    builder_.finish();
    write_view();
}

void warn_of_missing_spans(const bt2::Logger& log, const analysis::SpanBuilder& spans)
{
    if (!spans.has_spans()) {
        log.warning("The input has no timed calls and no samples");
    }
    if (spans.has_losses()) {
        log.warning("The tracer discarded events, so some calls are missing or lack their "
                    "callers. sink.calls.report says how many");
    }
    if (!spans.first_unrecorded().empty()) {
        log.warning("Not recorded: {}. sink.calls.report lists all that is missing",
                    spans.first_unrecorded());
    }
    if (const std::string warning = spans.restart_warning(); !warning.empty()) {
        log.warning("{}", warning);
    }
    if (std::ranges::any_of(spans.catalog().threads(), &analysis::Thread::calls_cross)) {
        log.note("Calls cross on some threads, as in async code. Their callers are inferred from "
                 "nesting, and may be unrelated calls");
    }
}

} // namespace babelcall::components
