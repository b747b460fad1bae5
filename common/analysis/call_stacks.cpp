#include "analysis/call_stacks.hpp"

#include <algorithm>

#include "base/grown_to.hpp"

namespace babelcall::analysis {

TracedThread* CallStacks::switch_thread(const model::Stamp& stamp, std::string_view token)
{
    latest_origin_ = &stamp.origin;
    latest_number_ = stamp.thread_number;
    const std::pair key{stamp.origin.index, stamp.thread_number};
    if (const auto known = key.second != 0 ? by_number_.find(key) : by_number_.end();
        known != by_number_.end()) {
        return latest_ = known->second;
    }
    const auto found = threads_.find({stamp.origin.index, {token}});
    latest_ = found == threads_.end() ? nullptr : &found->second;
    if (latest_ && key.second != 0) {
        by_number_[key] = latest_;
    }
    return latest_;
}

TracedThread& CallStacks::add_thread(const model::Origin& origin, std::string_view token)
{
    threads_.make_room([this](TracedThread& each) { return retire(each); });
    Thread& thread = catalog_->traced_thread(origin, token);
    TracedThread& added = threads_[{origin.index, {thread.name}}];
    added.thread = &thread;
    added.origin = &origin_of(origin);
    return added;
}

bool CallStacks::retire(TracedThread& thread)
{
    const auto is_busy = [](const auto& each) { return !each.second.stack.empty(); };
    if (thread.latest || std::ranges::any_of(thread.lanes, is_busy)) {
        return false;
    }
    if (!by_number_.empty()) {
        by_number_.clear();
    }
    for (const auto& [number, lane] : thread.lanes) {
        retired_until_ = std::max(retired_until_, lane.time);
        handler_->on_track_idle(*lane.track);
    }
    for (std::size_t number = thread.spare_tracks.size(); number > 0; --number) {
        handler_->on_track_idle(catalog_->track(*thread.thread, TrackKind::Resumed, number));
    }
    return true;
}

Lane& CallStacks::find_lane(TracedThread& thread, std::uint32_t number)
{
    Lane& lane = thread.lanes[number];
    if (!lane.track) {
        lane.track = &catalog_->track(*thread.thread, TrackKind::Lane, number);
        lane.thread = &thread;
        lane.time = retired_until_;
        lane.process_time = &time_of(*thread.thread->process);
        thread.lane_zero = number == 0 ? &lane : thread.lane_zero;
    }
    return lane;
}

TracedOrigin& CallStacks::origin_of(const model::Origin& origin)
{
    return base::grown_to(origins_, origin.index);
}

std::int64_t& CallStacks::time_of(const Process& process)
{
    process_times_.resize(catalog_->processes().size(), before_all);
    return process_times_[process.index];
}

std::vector<Lane*> CallStacks::busy_lanes(const Process* process)
{
    std::vector<Lane*> lanes;
    for (auto& [key, thread] : threads_) {
        for (auto& [number, lane] : thread.lanes) {
            if (!lane.stack.empty() && (!process || thread.thread->process == process)) {
                lanes.push_back(&lane);
            }
        }
    }
    std::ranges::sort(lanes, {}, [](const Lane* lane) { return lane->track->index; });
    return lanes;
}

} // namespace babelcall::analysis
