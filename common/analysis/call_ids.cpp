#include "analysis/call_ids.hpp"

#include <fmt/format.h>

namespace babelcall::analysis {

// With the thread in it, an id is unlikely to recur where two outputs are joined.
std::string_view CallIds::id_of(std::string_view thread, std::string_view kind,
                                std::uint64_t number)
{
    const fmt::format_int digits{number};
    return id_.assign(thread).append(kind).append(digits.data(), digits.size());
}

model::CallEntry CallIds::enter(const model::Stamp& stamp, const model::CallEntry& entry)
{
    spans_.enter(stamp, entry);
    model::CallEntry identified = entry;
    if (entry.call_id.empty()) {
        identified.call_id = id_of(entry.thread, "-", number_);
    }
    return identified;
}

void CallIds::on_end(const Span& span, const SpanEnd& end)
{
    has_cut_ = !end.is_exit();
    if (end.is_exit()) {
        number_ = span.number;
        ended_ = span.function;
        duration_ns_ = end.duration_ns;
    }
}

model::CallExit CallIds::exit(const model::Stamp& stamp, const model::CallExit& exit)
{
    ended_ = nullptr;
    spans_.exit(stamp, exit);
    model::CallExit identified = exit;
    if (!exit.call_id.empty()) {
        return identified;
    }
    if (ended_) {
        identified.call_id = id_of(exit.thread, "-", number_);
        identified.function = ended_->name;
        identified.duration_ns = duration_ns_;
        identified.has_duration = true;
    } else {
        identified.call_id = id_of(exit.thread, "-orphan-", orphans_++);
    }
    return identified;
}

} // namespace babelcall::analysis
