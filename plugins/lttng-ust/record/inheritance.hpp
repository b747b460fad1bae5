#pragma once

#include <csignal>
#include <vector>

#include <sys/resource.h>
#include <sys/types.h>

namespace babelcall::record {

/// What the recorder got from its parent and must change for itself, but pass on as it was.
class Inheritance {
public:
    /// Blocks the signals that the recorder handles, keeps its files from other users, and lets it
    /// have as many descriptors as it may.
    Inheritance();

    const sigset_t& blocked_signals() const { return blocked_; }
    mode_t file_mask() const { return file_mask_; }

    /// For a child, before its exec.
    void restore() const;
    /// The other end of a pipe must see the command close it, so the recorder keeps no copy.
    void give_up_descriptors() const;

private:
    std::vector<int> descriptors_;
    sigset_t blocked_{};
    sigset_t signal_mask_{};
    struct sigaction child_action_ {};
    mode_t file_mask_;
    rlimit descriptor_limit_{};
};

} // namespace babelcall::record
