#include "list/list_sink.hpp"

#include "text/units.hpp"

namespace babelcall::plugin {
namespace {

list::Call entry_of(const analysis::Span& span)
{
    return {span.function, span.track->thread, span.call_id, span.args, span.kwargs, {},
            span.begin,    span.depth};
}

} // namespace

void ListSink::KeptCall::hold(const list::Call& other)
{
    call = other;
    text.clear();
    text.hold(call.call_id, call.args, call.kwargs, call.value);
}

ListSink::ListSink(const bt2::Setup& setup)
    : SpanSink{setup, *this, io::Output::Mode::Growing},
      writer_{setup.params.choice<list::Format>("format").value_or(list::Format::Text),
              spans().catalog(), output()},
      tail_{setup.params.count("tail")}
{}

void ListSink::add_ended(const list::Call& call)
{
    if (!tail_) {
        writer_.write(call);
    } else if (last_calls_.size() < *tail_) {
        last_calls_.emplace_back().hold(call);
    } else if (!last_calls_.empty()) {
        last_calls_[oldest_].hold(call);
        oldest_ = (oldest_ + 1) % last_calls_.size();
    }
}

void ListSink::on_end(const analysis::Span& span, const analysis::SpanEnd& end)
{
    if (end.outcome == analysis::SpanOutcome::Cut) {
        cut_calls_[span.number] = {span.begin, span.depth};
    }
    if (!end.is_exit()) {
        return;
    }
    list::Call call = entry_of(span);
    if (span.is_resumed) {
        std::tie(call.started, call.depth) = cut_calls_.extract(span.number).mapped();
    }
    call.outcome = end.outcome == analysis::SpanOutcome::Raised ? list::Outcome::Raised
                                                                : list::Outcome::Returned;
    call.value = end.value;
    if (end.is_duration_recorded) {
        call.duration_ns = end.duration_ns;
    }
    add_ended(call);
}

void ListSink::on_unfinished(const analysis::Span& span, const analysis::UnfinishedCall& unfinished)
{
    cut_calls_.erase(span.number);
    list::Call call = entry_of(span);
    call.state = unfinished.state;
    call.open_ns = unfinished.open_ns;
    // Some programs leave calls by `longjmp` all the time. One without an id is then known to be
    // over, and would only crowd a tail.
    if (!tail_ || (call.state == analysis::Unfinished::Abandoned && call.call_id.empty())) {
        add_ended(call);
    } else {
        in_flight_.emplace_back().hold(call);
    }
}

void ListSink::on_orphan_exit(const model::Stamp&, const analysis::Track*, const model::CallExit&)
{
    ++orphan_exits_;
}

void ListSink::write_view()
{
    for (std::size_t i = 0; i < last_calls_.size(); ++i) {
        writer_.write(last_calls_[(oldest_ + i) % last_calls_.size()].call);
    }
    for (const KeptCall& kept : in_flight_) {
        writer_.write(kept.call);
    }
    // On a terminal, the warnings would otherwise scroll away.
    output().flush();
    components::warn_of_missing_spans(log(), spans());
    if (has_samples_) {
        log().warning("Samples are left out, since they are not calls. sink.calls.tree shows them");
    }
    if (orphan_exits_ > 0) {
        log().warning("Exits without an entry are left out: {}. sink.calls.tree shows them",
                      text::human_count(orphan_exits_));
    }
}

} // namespace babelcall::plugin
