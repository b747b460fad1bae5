#pragma once

#include <filesystem>

#include <sys/types.h>

#include "io/descriptor.hpp"

namespace babelcall::record {

/// A temporary directory that other users can pass through but not list. A second process removes
/// it, so that it goes even if the recorder is killed.
class ScratchDirectory {
public:
    ScratchDirectory();
    ScratchDirectory(const ScratchDirectory&) = delete;
    ScratchDirectory& operator=(const ScratchDirectory&) = delete;
    ~ScratchDirectory();

    /// Where nothing can be written, as in some containers, it does not exist.
    const std::filesystem::path& path() const { return path_; }
    /// The second process, or -1.
    pid_t remover() const { return remover_; }

private:
    std::filesystem::path path_;
    pid_t remover_ = -1;
    /// The remover waits for this pipe to close.
    io::Descriptor lifeline_;
};

} // namespace babelcall::record
