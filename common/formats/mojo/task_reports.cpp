#include "formats/mojo/task_reports.hpp"

#include "formats/mojo/bad_data.hpp"
#include "formats/mojo/limits.hpp"

namespace babelcall::mojo {

void TaskReports::make_room()
{
    if (reports_.empty()) {
        frames_.clear();
        waiters_.clear();
    }
    if (reports_.size() + frames_.size() + waiters_.size() >= limits::task_items) {
        throw BadData{"one sample's task reports, frames and waiters are over the limit of {}",
                      limits::task_items};
    }
}

void TaskReports::begin_stack(const TaskStack& header, std::uint64_t frame_count)
{
    if (frame_count > limits::stack_depth) {
        throw BadData{"a task's stack of {} frames is over the limit of {}",
                      static_cast<std::int64_t>(frame_count), limits::stack_depth};
    }
    make_room();
    reports_.push_back({header, frames_.size(), frame_count});
    missing_frames_ = frame_count;
}

void TaskReports::add_frame(const Frame* frame)
{
    make_room();
    frames_.push_back(frame);
    --missing_frames_;
}

void TaskReports::add_waiter(std::int64_t pid, std::uint64_t task_id, std::uint64_t waiter)
{
    // No task has this id. The encoder parts two sets with it.
    if (task_id == 0) {
        return end_waiters();
    }
    make_room();
    if (!takes_waiters_ || waiter == 0 ||
        std::get<TaskWaiters>(reports_.back().record).task_id != task_id) {
        reports_.push_back({TaskWaiters{pid, task_id}, waiters_.size(), 0});
    }
    takes_waiters_ = waiter != 0;
    if (waiter != 0) {
        waiters_.push_back(waiter);
        ++reports_.back().count;
    }
}

void TaskReports::move_to(std::vector<Record>& out)
{
    if (awaits_frames()) {
        reports_.pop_back();
    }
    for (Report& report : reports_) {
        if (auto* const stack = std::get_if<TaskStack>(&report.record)) {
            stack->frames = Frames{frames_}.subspan(report.first, report.count);
        } else {
            std::get<TaskWaiters>(report.record).waiters =
                std::span{waiters_}.subspan(report.first, report.count);
        }
        out.push_back(report.record);
    }
    clear();
}

void TaskReports::clear()
{
    reports_.clear();
    missing_frames_ = 0;
    takes_waiters_ = false;
}

} // namespace babelcall::mojo
