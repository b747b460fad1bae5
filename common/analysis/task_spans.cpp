#include "analysis/task_spans.hpp"

#include <algorithm>
#include <utility>

#include "base/grown_to.hpp"

namespace babelcall::analysis {

void TaskSpans::report(const model::Stamp& stamp, const model::TaskStack& record)
{
    Reports& reports = base::grown_to(reports_by_origin_, stamp.origin.index);
    if (reports.time != stamp.time) {
        // A filter dropped the sample that carried the earlier reports.
        place_all(reports, nullptr, reports.time);
        reports.time = stamp.time;
    }
    const Process& process = catalog_.process(stamp.origin, record.pid);
    Task& task = tasks_[{&process, record.task_id}];
    task.process = &process;
    task.id = record.task_id;
    task.position.clear();
    for (const model::Frame* frame : record.frames) {
        task.position.push_back({&catalog_.function_of(*frame), frame->line});
    }
    // The report that a task has gone has no name, and may come under another thread.
    if (!record.frames.empty()) {
        task.thread = record.thread;
    }
    if (!record.name.empty()) {
        task.name = record.name;
    }
    if (!std::exchange(task.awaits_placing, true)) {
        reports.tasks.push_back(&task);
    }
}

void TaskSpans::place(const model::Stamp& stamp, const Thread& thread, std::int64_t begin)
{
    if (stamp.origin.index < reports_by_origin_.size()) {
        Reports& reports = reports_by_origin_[stamp.origin.index];
        place_all(reports, &thread, reports.time == stamp.time ? begin : reports.time);
    }
}

void TaskSpans::place_all(Reports& reports, const Thread* carrier, std::int64_t time)
{
    for (Task* task : reports.tasks) {
        if (task->track || !task->position.empty()) {
            place_one(*task, carrier, time);
        }
        if (task->position.empty()) {
            tasks_.erase(std::pair{task->process, task->id});
        }
    }
    reports.tasks.clear();
}

void TaskSpans::place_one(Task& task, const Thread* carrier, std::int64_t time)
{
    if (!task.spans) {
        const bool is_owner =
            carrier && carrier->process == task.process && carrier->name == task.thread;
        const Thread& owner =
            is_owner ? *carrier : catalog_.sampled_thread(*task.process, 0, task.thread);
        task.track = &catalog_.add_task_track(owner, task.id);
        task.spans.emplace(*task.track);
        task.time = time;
    }
    if (!task.name.empty()) {
        task.track->name = task.name;
    }
    task.awaits_placing = false;
    task.time = std::max(task.time, time);
    task.spans->move_to(task.position, task.time, handler_);
    handler_.on_task_position(*task.track, task.time, task.position);
    if (task.position.empty()) {
        handler_.on_track_idle(*task.track);
    }
}

const TaskSpans::Task* TaskSpans::find(const Process& process, std::uint64_t id) const
{
    const auto found = tasks_.find(std::pair{&process, id});
    return found != tasks_.end() && found->second.track ? &found->second : nullptr;
}

void TaskSpans::end_spans(const std::vector<std::int64_t>& latest)
{
    for (Reports& reports : reports_by_origin_) {
        place_all(reports, nullptr, reports.time);
    }
    std::vector<Task*> left;
    for (auto& [key, task] : tasks_) {
        left.push_back(&task);
    }
    std::sort(left.begin(), left.end(), [](const Task* one, const Task* other) {
        return one->track->index < other->track->index;
    });
    for (Task* task : left) {
        const std::size_t process = task->process->index;
        if (task->spans) {
            task->spans->move_to({}, process < latest.size() ? latest[process] : task->time,
                                 handler_);
        }
    }
    tasks_.clear();
}

} // namespace babelcall::analysis
