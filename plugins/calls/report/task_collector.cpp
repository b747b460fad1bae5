#include "report/task_collector.hpp"

#include <algorithm>

#include "analysis/catalog.hpp"
#include "base/grown_to.hpp"

namespace babelcall::plugin::report {

TaskCollector::Key TaskCollector::key_of(const analysis::Track& track)
{
    return {track.thread->process->index, track.task_id};
}

void TaskCollector::move(const analysis::Track& track, std::int64_t time, analysis::Sites stack)
{
    TaskRow& row = tasks_[key_of(track)].row;
    if (!row.track) {
        row.track = &track;
        row.begin = row.end = time;
    }
    row.end = std::max(row.end, time);
    row.has_finished = stack.empty();
    if (!stack.empty()) {
        row.stack.assign(stack.begin(), stack.end());
    }
}

void TaskCollector::add_sample(const analysis::PlacedSample& sample, const SampleSum& weight)
{
    base::grown_to(latest_by_process_, sample.track.thread->process->index) = sample.end;
    if (sample.task) {
        tasks_[key_of(*sample.task)].row.running.add(weight);
    }
}

void TaskCollector::set_waiters(const analysis::Process& process, const model::TaskWaiters& record)
{
    tasks_[{process.index, record.task_id}].waiters.assign(record.waiters.begin(),
                                                           record.waiters.end());
    for (const std::uint64_t waiter : record.waiters) {
        tasks_[{process.index, waiter}].row.awaited.insert(record.task_id);
    }
}

std::vector<TaskRow> TaskCollector::take_rows()
{
    for (const auto& [key, task] : tasks_) {
        for (const std::uint64_t id : task.waiters) {
            TaskRow& waiter = tasks_.at({key.first, id}).row;
            if (!task.row.has_finished && !waiter.has_finished) {
                waiter.awaits.insert(key.second);
            }
        }
    }
    std::vector<TaskRow> rows;
    for (auto& [key, task] : tasks_) {
        if (!task.row.has_finished && key.first < latest_by_process_.size()) {
            task.row.end = std::max(task.row.end, latest_by_process_[key.first]);
        }
        if (task.row.track) {
            rows.push_back(std::move(task.row));
        }
    }
    std::ranges::sort(rows, {}, [](const TaskRow& row) { return row.track->index; });
    return rows;
}

} // namespace babelcall::plugin::report
