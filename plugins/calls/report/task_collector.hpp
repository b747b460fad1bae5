#pragma once

#include <deque>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "report/report.hpp"

namespace babelcall::plugin::report {

/// Follows asyncio tasks: where they stand, how long they run and which tasks they await.
class TaskCollector {
public:
    void move(const analysis::TaskTrack& track, std::int64_t time, analysis::Sites stack);
    void add_sample(const analysis::PlacedSample& sample);
    void set_waiters(const analysis::Process& process, const model::TaskWaiters& record);

    /// As things stand, in order of appearance.
    std::vector<const TaskRow*> rows();

private:
    /// A process's index and a task's id.
    using Key = std::pair<std::uint32_t, std::uint64_t>;

    TaskRow& row_of(Key key);

    std::deque<TaskRow> rows_;
    absl::flat_hash_map<Key, TaskRow*> rows_by_key_;
    /// Of the tasks that have any.
    absl::flat_hash_map<Key, std::vector<std::uint64_t>> waiters_;
    std::vector<std::int64_t> latest_by_process_;
};

} // namespace babelcall::plugin::report
