#include "components/span_sink.hpp"

#include <algorithm>

#include "components/selecting_filter.hpp"

namespace babelcall::components {

void SpanSink::on_connected(const bt2::Producers& producers)
{
    SelectingFilter::take_over(producers, builder_, decoder());
}

void SpanSink::on_idle()
{
    builder_.on_quiet();
    write_so_far();
    FileSink::on_idle();
}

void SpanSink::write_end()
{
    builder_.finish();
    // These come last, so that a view on the terminal cannot erase them or scroll them away.
    const auto warn = [this] {
        for (const std::string& warning : builder_.warnings()) {
            log().warning("{}", warning);
        }
    };
    try {
        write_view();
    } catch (const base::Error&) {
        warn();
        throw;
    }
    warn();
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
    if (std::ranges::any_of(spans.catalog().threads(), &analysis::Thread::calls_cross)) {
        log.note("Calls cross on some threads, as in async code. Their callers are inferred from "
                 "nesting, and may be unrelated calls");
    }
}

} // namespace babelcall::components
