#pragma once

#include <string>

#include "analysis/call_spans.hpp"

namespace babelcall::analysis {

/// Gives ids and durations to calls that have none, for outputs that pair by id.
class CallIds final : SpanHandler {
public:
    // These two return their record, completed if it has no id. It lasts until the next.
    model::CallEntry enter(const model::Stamp& stamp, const model::CallEntry& entry);
    model::CallExit exit(const model::Stamp& stamp, const model::CallExit& exit);
    void cut(const model::Stamp& stamp, const model::CallCut& cut) { spans_.cut(stamp, cut); }
    /// Returns whether that has ended any call.
    bool end_thread(const model::Stamp& stamp, const model::ThreadEnd& end)
    {
        has_cut_ = false;
        spans_.end_thread(stamp, end);
        return has_cut_;
    }
    void end_process(const model::Stamp& stamp, const model::ProcessEnd& end)
    {
        spans_.end_process(stamp, end);
    }
    void note_loss(const model::Stamp& stamp, const model::Loss& loss)
    {
        spans_.note_loss(stamp, loss);
    }

private:
    void on_begin(const Span& span) override { number_ = span.number; }
    void on_end(const Span& span, const SpanEnd& end) override;
    std::string_view id_of(std::string_view thread, std::string_view kind, std::uint64_t number);

    Catalog catalog_;
    CallSpans spans_{catalog_, *this};
    std::uint64_t orphans_ = 0;
    std::string id_;

    // Of the call that the record in hand begins or ends.
    std::uint64_t number_ = 0;
    const Function* ended_ = nullptr;
    std::uint64_t duration_ns_ = 0;
    bool has_cut_ = false;
};

} // namespace babelcall::analysis
