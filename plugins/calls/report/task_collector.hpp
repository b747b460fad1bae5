#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>

#include "report/report.hpp"

namespace babelcall::plugin::report {

/// Follows asyncio tasks: where they stand, how long they run and which tasks they await.
class TaskCollector {
public:
    void move(const analysis::Track& track, std::int64_t time, analysis::Sites stack);
    void add_sample(const analysis::PlacedSample& sample, const SampleSum& weight);
    void set_waiters(const analysis::Process& process, const model::TaskWaiters& record);

    /// In order of appearance.
    std::vector<TaskRow> take_rows();

private:
    /// A process's index and a task's id.
    using Key = std::pair<std::uint32_t, std::uint64_t>;

    static Key key_of(const analysis::Track& track);

    struct Task {
        /// It has no track while the task is known only from the waiters of others.
        TaskRow row;
        std::vector<std::uint64_t> waiters;
    };

    absl::flat_hash_map<Key, Task> tasks_;
    std::vector<std::int64_t> latest_by_process_;
};

} // namespace babelcall::plugin::report
