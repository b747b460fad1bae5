#pragma once

#include <cstdint>
#include <vector>

#include "formats/mojo/records.hpp"

namespace babelcall::mojo {

/// Gathers task events into records. A stack's frames and a task's waiters come one by one.
class TaskReports {
public:
    // These throw BadData past a limit.
    void begin_stack(const TaskStack& header, std::uint64_t frame_count);
    void add_frame(const Frame* frame);
    void add_waiter(std::int64_t pid, std::uint64_t task_id, std::uint64_t waiter);
    /// The next waiter starts a new set.
    void end_waiters() { takes_waiters_ = false; }

    bool awaits_frames() const { return missing_frames_ > 0; }

    /// Appends the finished records. They are valid until the next addition.
    void move_to(std::vector<Record>& out);
    void clear();

private:
    struct Report {
        Record record;
        /// Where its frames or waiters begin, and how many they are.
        std::size_t first;
        std::size_t count;
    };

    void make_room();

    std::vector<Report> reports_;
    std::vector<const Frame*> frames_;
    std::vector<std::uint64_t> waiters_;
    std::uint64_t missing_frames_ = 0;
    bool takes_waiters_ = false;
};

} // namespace babelcall::mojo
