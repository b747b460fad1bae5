#include "analysis/sample_spans.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/grown_to.hpp"
#include "base/time.hpp"

namespace babelcall::analysis {
namespace {

std::int64_t to_ns(std::int64_t microseconds)
{
    return std::clamp<std::int64_t>(microseconds, 0, base::latest_time / base::ns_per_us) *
           base::ns_per_us;
}

std::int64_t length_of(const model::Origin& origin, const model::Sample& sample)
{
    return to_ns(origin.mode == model::Mode::Memory ? origin.interval_us : sample.time_us);
}

/// In other modes a gap is time in which the thread slept, and none is bridged.
bool samples_every_round(const model::Origin& origin)
{
    return origin.mode == model::Mode::Wall || origin.mode == model::Mode::Full;
}

/// A gap too short to be a dropped sample comes from fitting several processes to one clock.
bool is_clock_jitter(const model::Origin& origin, std::uint64_t gap, std::int64_t length)
{
    const std::int64_t shortest_sample = std::min(length, to_ns(origin.interval_us));
    return samples_every_round(origin) && gap < static_cast<std::uint64_t>(shortest_sample);
}

} // namespace

SampleSpans::Lane& SampleSpans::lane_of(const model::Stamp& stamp, const model::Sample& sample,
                                        bool has_length)
{
    auto found =
        threads_.find(std::tuple{stamp.origin.index, sample.pid, sample.iid, sample.thread});
    if (found == threads_.end()) {
        threads_.make_room([this](const Namesakes& each) { return retire(each); });
        const Thread& thread = catalog_.sampled_thread(catalog_.process(stamp.origin, sample.pid),
                                                       sample.iid, sample.thread);
        found = threads_
                    .try_emplace({stamp.origin.index, sample.pid, sample.iid, thread.name},
                                 Namesakes{&thread})
                    .first;
        base::grown_to(latest_by_origin_, stamp.origin.index);
        was_round_delayed_.resize(catalog_.processes().size());
        latest_by_process_.resize(catalog_.processes().size(), earliest);
        active_by_process_.resize(catalog_.processes().size());
    }
    Namesakes& namesakes = found->second;
    if (namesakes.round != stamp.time || !has_length) {
        namesakes.round = stamp.time;
        namesakes.seen_in_round = 0;
    }
    const std::size_t number = namesakes.seen_in_round++;
    if (number == namesakes.lanes.size()) {
        const Track& track = catalog_.track(*namesakes.thread, TrackKind::Namesake, number);
        namesakes.lanes.push_back(
            std::make_unique<Lane>(Lane{SampledTrack{track}, {}, retired_until_}));
    }
    return *namesakes.lanes[number];
}

bool SampleSpans::retire(const Namesakes& namesakes)
{
    if (std::ranges::any_of(namesakes.lanes, &Lane::is_active)) {
        return false;
    }
    for (const auto& lane : namesakes.lanes) {
        retired_until_ = std::max(retired_until_, lane->end);
        handler_.on_track_idle(lane->spans.track());
    }
    return true;
}

void SampleSpans::end_spans(Lane& lane)
{
    lane.spans.move_to({}, std::exchange(lane.gap_begin, {}).value_or(lane.end), handler_);
}

// A sampler that is held up fails to read stacks, which says nothing against the open spans. They
// last over such a gap if they are there on both sides.
void SampleSpans::move_spans(Lane& lane, bool is_unread, std::int64_t begin, Sites drawn,
                             bool has_changed)
{
    if (is_unread && lane.spans.has_open_spans()) {
        lane.gap_begin = lane.gap_begin.value_or(begin);
        return;
    }
    if (const auto gap_begin = std::exchange(lane.gap_begin, {})) {
        lane.spans.end_others(drawn, *gap_begin, handler_);
        has_changed = true;
    }
    if (has_changed || !lane.spans.has_open_spans()) {
        lane.spans.move_to(drawn, begin, handler_);
    }
}

void SampleSpans::end_absent_threads(const Process& process, std::int64_t time)
{
    std::int64_t& previous_round = latest_by_process_[process.index];
    if (time <= previous_round) {
        return;
    }
    std::erase_if(active_by_process_[process.index], [&](Lane* lane) {
        if (lane->end < previous_round) {
            end_spans(*lane);
            lane->is_active = false;
        }
        return !lane->is_active;
    });
    previous_round = time;
    // The processes of a profile share one clock, which does not go back for one that lags.
    std::int64_t& latest = latest_by_origin_[process.origin->index];
    was_round_delayed_[process.index] = std::exchange(latest, std::max(latest, time)) == time;
}

std::size_t SampleSpans::replace_stack(Lane& lane, const model::Sample& sample,
                                       const TaskSpans::Task* task)
{
    const auto stack_id = task || sample.invalid ? std::nullopt : std::optional{sample.stack_id};
    if (stack_id && stack_id == lane.stack_id) {
        return lane.stack.size();
    }
    next_stack_.clear();
    if (sample.invalid) {
        next_stack_.push_back({&catalog_.lost_frames()});
    }
    for (const model::Frame* frame : sample.frames) {
        next_stack_.push_back({&catalog_.function_of(*frame), frame->line});
    }
    if (task) {
        next_stack_.insert(next_stack_.end(), task->position.begin(), task->position.end());
    }
    const auto first_change = std::ranges::mismatch(next_stack_, lane.stack).in1;
    const auto unchanged = static_cast<std::size_t>(first_change - next_stack_.begin());
    lane.stack.resize(unchanged);
    lane.stack.insert(lane.stack.end(), first_change, next_stack_.end());
    lane.stack_id = stack_id;
    return unchanged;
}

void SampleSpans::add(const model::Stamp& stamp, const model::Sample& sample, bool had_frames)
{
    const std::int64_t length = length_of(stamp.origin, sample);
    Lane& lane = lane_of(stamp, sample, length > 0);
    const Track& track = lane.spans.track();
    const Process& process = *track.thread->process;
    end_absent_threads(process, stamp.time);

    const std::int64_t end = std::max(stamp.time, lane.end);
    // A clock that starts at the epoch has nothing before it.
    const std::int64_t floor = std::max(lane.end, std::min<std::int64_t>(end, 0));
    std::int64_t begin = std::max(base::saturating_add(end, -length), floor);
    if (lane.is_active && begin > lane.end) {
        if (is_clock_jitter(stamp.origin, base::elapsed(lane.end, begin), length)) {
            begin = lane.end;
        } else if (samples_every_round(stamp.origin) && was_round_delayed_[process.index]) {
            lane.gap_begin = lane.gap_begin.value_or(lane.end);
        } else {
            end_spans(lane);
        }
    }
    lane.end = end;
    if (!std::exchange(lane.is_active, true)) {
        active_by_process_[process.index].push_back(&lane);
    }

    tasks_.place(stamp, *track.thread, begin);
    const auto* const task = sample.task_id != 0 ? tasks_.find(process, sample.task_id) : nullptr;
    const std::size_t previous_depth = lane.stack.size();
    const std::size_t unchanged = replace_stack(lane, sample, task);
    // A task's own track shows its frames, and the thread's first lane what comes before them.
    Sites drawn = lane.stack;
    if (sample.task_frames > 0) {
        drawn =
            drawn.first(track.kind == TrackKind::Thread ? drawn.size() - sample.task_frames : 0);
    }
    const bool is_unread = lane.stack.empty() && !had_frames && samples_every_round(stamp.origin);
    move_spans(lane, is_unread, begin, drawn,
               unchanged != std::max(previous_depth, lane.stack.size()));
    handler_.on_sample(
        {track, task ? task->track : nullptr, lane.stack, unchanged, begin, end, sample});
}

void SampleSpans::end_spans()
{
    for (std::vector<Lane*>& active : active_by_process_) {
        std::ranges::sort(active, {}, [](const Lane* lane) { return lane->spans.track().index; });
        for (Lane* const lane : active) {
            end_spans(*lane);
        }
    }
    tasks_.end_spans(latest_by_process_);
}

} // namespace babelcall::analysis
