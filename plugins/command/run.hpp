#pragma once

#include <string>
#include <vector>

namespace babelcall::command {

enum ExitStatus : int { Succeeded, Failed, Interrupted, GateFailed };

struct Paging {
    bool is_wanted = false;
    /// Whether the run's verdict matters even if the reader leaves the pager early.
    bool needs_end = false;
};

/// Runs babeltrace2, shows its messages in short, and returns the status to exit with.
int run_babeltrace(const std::vector<std::string>& words, Paging paging);

} // namespace babelcall::command
