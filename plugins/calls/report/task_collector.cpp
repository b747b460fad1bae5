#include "report/task_collector.hpp"

#include <algorithm>

#include "base/grown_to.hpp"

namespace babelcall::plugin::report {

TaskRow& TaskCollector::row_of(Key key)
{
    TaskRow*& row = rows_by_key_[key];
    if (!row) {
        row = &rows_.emplace_back();
    }
    return *row;
}

void TaskCollector::move(const analysis::TaskTrack& track, std::int64_t time, analysis::Sites stack)
{
    const Key key{track.thread->process->index, track.number};
    TaskRow& row = row_of(key);
    if (!row.track) {
        row.track = &track;
        row.begin = row.end = time;
    }
    row.end = std::max(row.end, time);
    row.has_finished = stack.empty();
    if (stack.empty()) {
        waiters_.erase(key);
    } else {
        row.stack.assign(stack.begin(), stack.end());
    }
}

void TaskCollector::add_sample(const analysis::PlacedSample& sample)
{
    const std::uint32_t process = sample.track.thread->process->index;
    base::grown_to(latest_by_process_, process) = sample.end;
    if (sample.task) {
        TaskRow& row = row_of({process, sample.task->number});
        ++row.samples;
        base::add_to(row.running_ns, sample.time_ns());
    }
}

void TaskCollector::set_waiters(const analysis::Process& process, const model::TaskWaiters& record)
{
    waiters_[{process.index, record.task_id}].assign(record.waiters.begin(), record.waiters.end());
    for (const std::uint64_t waiter : record.waiters) {
        insert_sorted(row_of({process.index, waiter}).awaited, record.task_id);
    }
}

std::vector<const TaskRow*> TaskCollector::rows()
{
    std::vector<const TaskRow*> rows;
    for (const auto& [key, row] : rows_by_key_) {
        row->awaits.clear();
        if (!row->has_finished && key.first < latest_by_process_.size()) {
            row->end = std::max(row->end, latest_by_process_[key.first]);
        }
        if (row->track) {
            rows.push_back(row);
        }
    }
    for (const auto& [key, waiters] : waiters_) {
        for (const std::uint64_t id : waiters) {
            if (TaskRow& waiter = row_of({key.first, id});
                !row_of(key).has_finished && !waiter.has_finished) {
                insert_sorted(waiter.awaits, key.second);
            }
        }
    }
    std::ranges::sort(rows, {}, [](const TaskRow* row) { return row->track->index; });
    return rows;
}

} // namespace babelcall::plugin::report
