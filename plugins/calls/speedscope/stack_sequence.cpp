#include "speedscope/stack_sequence.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/grown_to.hpp"
#include "base/time.hpp"

namespace babelcall::plugin {

StackSequence::Row* StackSequence::row_of(const analysis::Track& track)
{
    if (!has_given_up()) {
        Row& row = base::grown_to(rows_, track.index);
        row.thread = track.thread;
        return &row;
    }
    if (!rows_.empty()) {
        rows_.clear();
    }
    return nullptr;
}

void StackSequence::add_step(Row& row, const Step& step)
{
    row.steps.push_back(step);
    ++step_count_;
}

void StackSequence::add_call_step(Row& row, std::int64_t time, std::uint32_t function, bool opens)
{
    const bool is_within_call = !row.stack.empty();
    if (is_within_call) {
        row.pauses.push_back(row.steps.size());
    }
    add_step(row, {is_within_call ? base::elapsed(row.time, time) : 0, function, opens});
    row.time = time;
}

void StackSequence::begin_call(const analysis::Span& span)
{
    if (Row* const row = span.is_resumed ? nullptr : row_of(*span.track)) {
        add_call_step(*row, span.begin, span.function->index, true);
        row->stack.push_back({span.function->index, row->pauses.size()});
    }
}

void StackSequence::end_call(const analysis::Span& span, const analysis::SpanEnd& end)
{
    // What a call does once it is cut is unknown, so its rest weighs nothing.
    Row* const row = span.is_resumed ? nullptr : row_of(*span.track);
    if (!row) {
        return;
    }
    add_call_step(*row, end.time, span.function->index, false);
    share_own_time(*row, row->stack.back().first_pause, end.self_ns);
    row->stack.pop_back();
}

/// Spreads a call's own time around its callees, in proportion to the time that passed there.
void StackSequence::share_own_time(Row& row, std::size_t first_pause, std::uint64_t own_ns)
{
    const std::span pauses = std::span{row.pauses}.subspan(first_pause);
    std::uint64_t elapsed_ns = 0;
    for (const std::size_t step : pauses) {
        elapsed_ns += row.steps[step].weight;
    }
    __extension__ using Wide = unsigned __int128;
    std::uint64_t left_ns = own_ns;
    for (const std::size_t step : pauses) {
        std::uint64_t& weight = row.steps[step].weight;
        weight =
            elapsed_ns == 0 ? 0 : static_cast<std::uint64_t>(Wide{weight} * own_ns / elapsed_ns);
        left_ns -= weight;
    }
    row.steps[pauses.back()].weight += left_ns;
    row.pauses.resize(first_pause);
}

void StackSequence::close_sampled_frames(Row& row, std::size_t kept)
{
    for (; row.stack.size() > kept; row.stack.pop_back()) {
        add_step(row, {std::exchange(row.weight, 0), row.stack.back().function, false});
    }
}

void StackSequence::add_sample(const analysis::PlacedSample& sample)
{
    using analysis::Metric;
    Row* const row = row_of(sample.track);
    if (!row) {
        return;
    }
    const bool has_time = has_metric(*sample.track.thread->process->origin, true, Metric::Time);
    const std::uint64_t weight = analysis::Weights::of(sample).in(
        metric_.value_or(has_time ? Metric::Time : Metric::Memory));
    std::size_t depth = row->unchanged = std::min(row->unchanged, sample.unchanged);
    if (weight == 0) {
        return;
    }
    // A frame that only moved to another line stays open.
    while (depth < std::min(row->stack.size(), sample.stack.size()) &&
           row->stack[depth].function == sample.stack[depth].function->index) {
        ++depth;
    }
    close_sampled_frames(*row, depth);
    for (const analysis::Site& site : sample.stack.subspan(depth)) {
        add_step(*row, {std::exchange(row->weight, 0), site.function->index, true});
        row->stack.push_back({site.function->index});
    }
    row->unchanged = sample.stack.size();
    base::add_to(row->weight, weight);
}

absl::flat_hash_map<const analysis::Thread*, std::vector<StackSequence::Step>>
StackSequence::take_steps_by_thread()
{
    absl::flat_hash_map<const analysis::Thread*, std::vector<Step>> threads;
    for (Row& row : rows_) {
        close_sampled_frames(row, 0);
        std::vector<Step> taken = std::move(row.steps);
        std::vector<Step>& steps = threads[row.thread];
        if (steps.empty()) {
            steps.swap(taken);
        }
        steps.insert(steps.end(), taken.begin(), taken.end());
    }
    return threads;
}

} // namespace babelcall::plugin
