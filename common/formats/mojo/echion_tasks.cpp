#include "formats/mojo/echion_tasks.hpp"

#include <algorithm>
#include <utility>

#include "formats/mojo/bad_data.hpp"
#include "formats/mojo/limits.hpp"

namespace babelcall::mojo {

void EchionTasks::add(const Sample& sample, TaskReports& reports)
{
    const auto end = sample.frames.end();
    std::uint64_t waiter = 0;
    for (auto name = std::ranges::find_if(sample.frames, is_task_name); name != end;) {
        const auto next = std::find_if(name + 1, end, is_task_name);
        waiter = add_task(sample, {name, next}, waiter, next == end, reports);
        name = next;
    }
}

std::uint64_t EchionTasks::add_task(const Sample& sample, Frames frames, std::uint64_t waiter,
                                    bool is_innermost, TaskReports& reports)
{
    Namesakes& namesakes = processes_[sample.pid][{sample.thread, frames.front()}];
    // A task that gathers others is in the sample of each.
    if (!is_innermost && namesakes.seen_in_round > 0) {
        return namesakes.tasks.front().id;
    }
    if (namesakes.seen_in_round == namesakes.tasks.size()) {
        namesakes.tasks.push_back({++last_id_});
    }
    Task& task = namesakes.tasks[namesakes.seen_in_round++];

    // echion can miss a task's frames, but a report without any means that the task has gone.
    const Frames position = frames.size() > 1       ? frames.subspan(1)
                            : task.position.empty() ? frames
                                                    : Frames{task.position};
    if (!std::ranges::equal(position, task.position)) {
        frame_count_ += position.size() - task.position.size();
        task.position.assign(position.begin(), position.end());
        if (frame_count_ > limits::task_items) {
            throw BadData{"the frames of one round's tasks are over the limit of {}",
                          limits::task_items};
        }
        reports.begin_stack({sample.pid, sample.thread, task.id, frames.front()->function},
                            position.size());
        for (const Frame* const frame : position) {
            reports.add_frame(frame);
        }
    }
    if (std::exchange(task.waiter, waiter) != waiter) {
        reports.add_waiter(sample.pid, task.id, waiter);
        reports.end_waiters();
    }
    return task.id;
}

void EchionTasks::end_round(std::int64_t pid, TaskReports& reports)
{
    const auto process = processes_.find(pid);
    if (process == processes_.end()) {
        return;
    }
    std::vector<TaskStack> gone;
    for (auto& [key, namesakes] : process->second) {
        auto& tasks = namesakes.tasks;
        for (; tasks.size() > namesakes.seen_in_round; tasks.pop_back()) {
            gone.push_back({pid, std::get<0>(key), tasks.back().id});
            frame_count_ -= tasks.back().position.size();
        }
        namesakes.seen_in_round = 0;
    }
    absl::erase_if(process->second, [](const auto& entry) { return entry.second.tasks.empty(); });
    if (process->second.empty()) {
        processes_.erase(process);
    }
    std::ranges::sort(gone, {}, &TaskStack::task_id);
    for (const TaskStack& task : gone) {
        reports.begin_stack(task, 0);
    }
}

} // namespace babelcall::mojo
