#pragma once

#include <string>
#include <string_view>

namespace babelcall::command {

/// Reads babeltrace2's standard error, and keeps what a user needs of it. An error there is a stack
/// of causes, of which only the last says what is wrong.
class Diagnostics {
public:
    /// Returns what to show now. The drawing of a progress bar is passed on if it is wanted.
    std::string take(std::string_view bytes, bool wants_progress);

    /// Empty unless there was an error.
    const std::string& cause() const { return cause_; }
    bool has_gate_failed() const { return is_cause_of_diff_ && cause_.starts_with("Failed: "); }

private:
    std::string take_line(const std::string& line);

    std::string unfinished_;
    std::string cause_;
    bool is_in_causes_ = false;
    bool is_cause_of_diff_ = false;
};

} // namespace babelcall::command
