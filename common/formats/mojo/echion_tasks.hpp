#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "formats/mojo/task_reports.hpp"

// echion has no task events. In each round it writes a sample for every task that awaits no other,
// and puts before the frames of each task in that chain a frame that holds the task's name.
namespace babelcall::mojo {

inline bool is_task_name(const Frame* frame)
{
    // `<invalid>` and `<unknown>` have no file or line either.
    return frame->filename.empty() && frame->line == 0 && frame->kind != FrameKind::Kernel &&
           !frame->function.empty() && !frame->function.starts_with('<');
}

/// Follows tasks from round to round, and reports their changes as MOJO 4 does. The text of
/// samples must outlive it. Throws BadData past a limit.
class EchionTasks {
public:
    void add(const Sample& sample, TaskReports& reports);
    /// Reports as gone the process's tasks that no sample has shown since the previous call.
    void end_round(std::int64_t pid, TaskReports& reports);
    bool has_tasks(std::int64_t pid) const { return processes_.contains(pid); }

private:
    struct Task {
        std::uint64_t id = 0;
        std::uint64_t waiter = 0;
        std::vector<const Frame*> position;
    };

    /// Names need not be unique: the nth sample of a round that ends in one is of the nth task.
    struct Namesakes {
        std::vector<Task> tasks;
        std::size_t seen_in_round = 0;
    };

    /// By thread and name.
    using Process = absl::flat_hash_map<std::tuple<std::string_view, const Frame*>, Namesakes>;

    /// `frames` starts with the task's name. Returns its id.
    std::uint64_t add_task(const Sample& sample, Frames frames, std::uint64_t waiter,
                           bool is_innermost, TaskReports& reports);

    absl::flat_hash_map<std::int64_t, Process> processes_;
    std::uint64_t last_id_ = 0;
    /// Of all the tasks' positions.
    std::size_t frame_count_ = 0;
};

} // namespace babelcall::mojo
