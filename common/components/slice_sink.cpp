#include "components/slice_sink.hpp"

#include "analysis/display_names.hpp"
#include "base/arithmetic.hpp"
#include "base/grown_to.hpp"

namespace babelcall::components {
namespace {

/// Processes without a usable pid are numbered from here, above any real one.
constexpr std::int64_t first_made_up_pid = 1'000'000'000;

} // namespace

// A profile and a call trace of one process share its row, unless their hosts differ.
SliceSink::ProcessRow& SliceSink::row_of(const analysis::Process& process)
{
    ProcessRow& row = base::grown_to(rows_by_process_, process.index);
    if (row.pid != 0) {
        return row;
    }
    const std::string_view host = process.origin->hostname;
    row.pid = process.pid.value_or(0);
    const auto [known, is_new] = hosts_by_pid_.try_emplace(row.pid, host);
    if (known->second.empty()) {
        known->second = host;
    }
    if (row.pid <= 0 || row.pid >= first_made_up_pid || (!host.empty() && host != known->second)) {
        row.pid = first_made_up_pid + process.index;
    } else if (!is_new) {
        return row;
    }
    name_process(row.pid, analysis::label_of(process));
    return row;
}

SliceSink::Row& SliceSink::row_of(const analysis::Track& track)
{
    Row& row = base::grown_to(rows_by_track_, track.index);
    if (row.tid == 0) [[unlikely]] {
        row = {row_of(*track.thread->process).pid, row_numbers_.claim(track)};
        name_row(row, analysis::label_of(track));
    }
    return row;
}

void SliceSink::on_begin(const analysis::Span& span)
{
    Row& row = row_of(*span.track);
    if (row.depth++ < most_levels) {
        return begin_slice(row, span);
    }
    if (row.cut_slices++ == 0) {
        add_instant({&row, span.begin, "cut", "deeper slices are cut"});
    }
    ++cut_slices_;
}

void SliceSink::on_end(const analysis::Span& span, const analysis::SpanEnd& end)
{
    if (Row& row = row_of(*span.track); --row.depth < most_levels) {
        end_slice(row, span, end);
        row.cut_slices = 0;
        size_.check(output().size(), log());
    }
}

void SliceSink::on_orphan_exit(const model::Stamp& stamp, const analysis::Track* track,
                               const model::CallExit& exit)
{
    const bool has_raised = exit.outcome == model::Outcome::Raised;
    Instant instant{track ? &row_of(*track) : nullptr,
                    stamp.time,
                    "orphan",
                    exit.function,
                    {{"outcome", std::string_view{has_raised ? "raised" : "returned"}},
                     {has_raised ? "exception" : "result", exit.value}}};
    if (exit.has_duration) {
        instant.details.push_back({"duration_ns", std::optional{exit.duration_ns}});
    }
    add_instant(instant);
}

void SliceSink::on_instant_event(const analysis::Track& track, std::int64_t time,
                                 const model::InstantEvent& event)
{
    add_instant({&row_of(track), time, "mark", event.name, {{"text", event.text}}});
}

void SliceSink::on_sample(const analysis::PlacedSample& sample)
{
    if (sample.record.memory_bytes == 0) {
        return;
    }
    ProcessRow& row = row_of(*sample.track.thread->process);
    if (!row.memory_bytes) {
        count_memory(row.pid, sample.begin, 0);
    }
    row.memory_bytes =
        base::saturating_add(row.memory_bytes.value_or(0), sample.record.memory_bytes);
    count_memory(row.pid, sample.end, *row.memory_bytes);
}

void SliceSink::on_loss(const model::Stamp&, const model::Loss& loss)
{
    add_instant({nullptr,
                 loss.until,
                 "loss",
                 "discarded",
                 {{loss.whole_packets ? "packets" : "events", loss.count}}});
}

void SliceSink::write_view()
{
    warn_of_missing_spans(log(), spans());
    if (cut_slices_ > 0) {
        log().warning("Cut {} slice(s) below depth {}, which Perfetto would misnest. "
                      "sink.calls.speedscope and sink.calls.tracecompass keep them",
                      cut_slices_, most_levels);
    }
    if (!is_complete()) {
        add_instant({nullptr, std::nullopt, "incomplete", "input stopped early"});
    }
    write_rest();
}

} // namespace babelcall::components
