#include "report/activity.hpp"

#include "base/time.hpp"

namespace babelcall::plugin::report {

InFlightRow in_flight_row(const analysis::Span& span, analysis::Unfinished state,
                          std::uint64_t open_ns)
{
    InFlightRow row{span.number,
                    span.function,
                    span.track->thread,
                    std::string{span.call_id},
                    std::string{span.args},
                    std::string{span.kwargs},
                    span.begin,
                    open_ns,
                    span.cpu,
                    span.depth,
                    state};
    row.callers.reserve(std::min<std::size_t>(span.depth, InFlightRow::most_callers));
    for (const analysis::Span* caller = span.caller;
         caller && row.callers.size() < InFlightRow::most_callers; caller = caller->caller) {
        row.callers.push_back(caller->function);
    }
    if (span.caller) {
        row.caller_number = span.caller->number;
    }
    return row;
}

void Activity::note_time(const analysis::Track& track, std::int64_t time)
{
    std::int64_t& latest =
        latest_times_.try_emplace(track.thread->process->origin, time).first->second;
    latest = std::max(latest, time);
}

void Activity::on_begin(const analysis::Span& span)
{
    if (span.is_call() && !span.is_resumed) {
        note_time(*span.track, span.begin);
        open_calls_.emplace(span.number, in_flight_row(span, analysis::Unfinished::Running, 0));
    }
}

void Activity::on_end(const analysis::Span& span, const analysis::SpanEnd& end)
{
    note_time(*span.track, end.time);
    if (end.is_exit()) {
        open_calls_.erase(span.number);
    } else if (const auto call = open_calls_.find(span.number); call != open_calls_.end()) {
        call->second.state = end.state;
        call->second.open_ns = end.duration_ns;
    }
}

void Activity::on_sample(const analysis::PlacedSample& sample)
{
    if (sample.stack.empty()) {
        return;
    }
    if (std::exchange(are_positions_taken_, false)) {
        positions_.clear();
    }
    PositionRow& row = positions_[sample.track.index];
    row.track = &sample.track;
    row.is_idle = sample.record.idle;
    const auto innermost =
        sample.stack.last(std::min(sample.stack.size(), PositionRow::most_sites));
    row.sites.assign(innermost.rbegin(), innermost.rend());
}

void Activity::on_track_idle(const analysis::Track& track)
{
    positions_.erase(track.index);
}

std::vector<InFlightRow> Activity::open_calls(std::uint64_t quiet_ns) const
{
    std::vector<InFlightRow> rows;
    for (auto call = open_calls_.end(); call != open_calls_.begin();) {
        InFlightRow& row = rows.emplace_back((--call)->second);
        if (row.state != analysis::Unfinished::Running) {
            continue;
        }
        row.open_ns = base::elapsed(row.started, latest_times_.at(row.thread->process->origin));
        base::add_to(row.open_ns, quiet_ns);
    }
    return rows;
}

std::vector<PositionRow> Activity::take_positions()
{
    are_positions_taken_ = true;
    std::vector<PositionRow> rows;
    rows.reserve(positions_.size());
    for (const auto& [index, row] : positions_) {
        rows.push_back(row);
    }
    std::ranges::stable_sort(rows, {}, &PositionRow::is_idle);
    return rows;
}

} // namespace babelcall::plugin::report
