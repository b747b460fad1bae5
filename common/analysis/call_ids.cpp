#include "analysis/call_ids.hpp"

#include <fmt/format.h>

namespace babelcall::analysis {

// With the thread in it, an id is unlikely to recur where two outputs are joined.
std::string_view CallIds::make_id(std::string_view thread, std::string_view kind,
                                  std::uint64_t number)
{
    const fmt::format_int digits{number};
    return id_.assign(thread).append(kind).append(digits.data(), digits.size());
}

std::string_view CallIds::id_of(const Span& span)
{
    return span.call_id.empty() ? make_id(span.track->thread->name, "-", span.number)
                                : span.call_id;
}

model::CallEntry CallIds::entry_of(const Span& span)
{
    return {id_of(span),
            span.track->thread->name,
            span.function->name,
            span.args,
            span.kwargs,
            span.cpu,
            span.lane};
}

model::CallExit CallIds::exit_of(const Span& span, const SpanEnd& end)
{
    return {id_of(span),
            span.track->thread->name,
            span.function->name,
            end.value,
            end.outcome == SpanOutcome::Raised ? model::Outcome::Raised : model::Outcome::Returned,
            end.duration_ns,
            span.lane,
            end.is_duration_recorded};
}

model::CallExit CallIds::orphan(model::CallExit exit)
{
    if (exit.call_id.empty()) {
        exit.call_id = make_id(exit.thread, "-orphan-", orphans_++);
    }
    return exit;
}

} // namespace babelcall::analysis
