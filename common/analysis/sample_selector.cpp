#include "analysis/sample_selector.hpp"

#include <algorithm>

namespace babelcall::analysis {

unsigned SampleSelector::choose_frames(model::Frames own, model::Frames task)
{
    const Conditions& wanted = tester_.conditions();
    const std::uint64_t most = wanted.change_stacks() ? wanted.max_depth.value_or(UINT64_MAX) : 0;
    unsigned found = (wanted.function ? 0 : HasName) | (wanted.file ? 0 : HasFile) |
                     (wanted.show_from ? 0 : StartsSubtree);
    choice_.places.clear();
    choice_.task.reset();
    choice_.is_changed = false;
    std::uint32_t place = 0;
    for (const model::Frames frames : {own, task}) {
        for (const model::Frame* const frame : frames) {
            const unsigned traits = tester_.traits_of(catalog_.function_of(*frame));
            found |= traits;
            if (choice_.places.size() < most && (found & StartsSubtree) && !(traits & IsHidden)) {
                choice_.places.push_back(place);
            }
            ++place;
        }
    }
    return found;
}

model::Frames SampleSelector::chosen_frames(model::Frames own, model::Frames task)
{
    frames_.clear();
    for (const std::uint32_t place : choice_.places) {
        frames_.push_back(place < own.size() ? own[place] : task[place - own.size()]);
    }
    return frames_;
}

bool SampleSelector::wants_wait(const model::Origin& origin, const model::TaskStack& report)
{
    const unsigned traits = choose_frames(report.frames, {}) & ~unsigned{IsHidden};
    return !report.frames.empty() && traits == (HasName | HasFile | StartsSubtree) &&
           (!tester_.conditions().thread ||
            tester_.wants(
                catalog_.sampled_thread(catalog_.process(origin, report.pid), 0, report.thread)));
}

bool SampleSelector::select(const model::Origin& origin, model::TaskStack& report)
{
    if (!tester_.wants_pid(report.pid)) {
        return false;
    }
    const FrameChoice::TaskKey key{origin.index, report.pid, report.task_id};
    choose_frames(report.frames, {});
    if (report.frames.empty()) {
        tasks_.erase(key);
    } else {
        tasks_[key] = {{report.frames.begin(), report.frames.end()}, choice_.places};
    }
    if (tester_.conditions().change_stacks()) {
        choice_.task = key;
        choice_.is_changed = choice_.places.size() < report.frames.size();
        report.frames = chosen_frames(report.frames, {});
    }
    return true;
}

bool SampleSelector::select(const model::Stamp& stamp, model::Sample& sample)
{
    if (!tester_.wants_time(stamp.time)) {
        return false;
    }
    const model::Origin& origin = stamp.origin;
    static const Task no_task;
    const FrameChoice::TaskKey key{origin.index, sample.pid, sample.task_id};
    const auto running = sample.task_id != 0 ? tasks_.find(key) : tasks_.end();
    const Task& task = running != tasks_.end() ? running->second : no_task;

    const Conditions& wanted = tester_.conditions();
    const unsigned traits = choose_frames(sample.frames, task.frames) & ~unsigned{IsHidden};
    const bool has_state = tester_.wants_idle(sample.idle);
    const bool has_thread =
        wanted.thread ? tester_.wants(catalog_.sampled_thread(catalog_.process(origin, sample.pid),
                                                              sample.iid, sample.thread))
                      : tester_.wants_pid(sample.pid);
    if (!has_thread || !has_state || traits != (HasName | HasFile | StartsSubtree)) {
        return false;
    }
    if (!wanted.change_stacks()) {
        return true;
    }

    std::vector<std::uint32_t>& kept = choice_.places;
    const auto own_count = static_cast<std::uint32_t>(sample.frames.size());
    const std::span of_task{std::ranges::lower_bound(kept, own_count), kept.end()};
    if (std::ranges::equal(of_task, task.kept, {}, [&](auto place) { return place - own_count; })) {
        kept.resize(kept.size() - of_task.size());
    } else {
        // The task's report would continue this stack wrongly, so the sample takes its frames.
        constexpr std::uint64_t multiplier = 0x9e37'79b9'7f4a'7c15;
        std::uint64_t id = sample.stack_id + 1;
        for (const std::uint32_t place : of_task) {
            id = id * multiplier + task.frames[place - own_count]->id + 1;
        }
        choice_.task = key;
        sample.task_id = 0;
        sample.stack_id = id * multiplier | 1ULL << 63;
    }
    // The frames that were lost lie outside the subtree.
    const bool becomes_valid = wanted.show_from && std::exchange(sample.invalid, false);
    choice_.is_changed = kept.size() != own_count || choice_.task || becomes_valid;
    sample.task_frames =
        static_cast<std::size_t>(std::ranges::lower_bound(kept, own_count) -
                                 std::ranges::lower_bound(kept, own_count - sample.task_frames));
    sample.frames = chosen_frames(sample.frames, task.frames);
    return true;
}

} // namespace babelcall::analysis
