#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>

#include <sys/types.h>

#include "io/descriptor.hpp"
#include "io/input.hpp"
#include "io/read_history.hpp"

namespace babelcall::io {

/// Reads a file or a pipe. It can follow a file by name, as `tail -F` does.
class FileInput final : public Input {
public:
    FileInput(std::string path, bool follow);

    Chunk read(std::span<char> buffer) override;

    /// Waits for a pipe to have data. Returns false if it has none, and at once for a file.
    bool wait(std::chrono::milliseconds timeout) const;

    bool is_regular() const { return is_regular_; }
    /// Safe to call while another thread reads.
    std::uint64_t position() const { return position_.load(std::memory_order_relaxed); }

private:
    bool open();
    Chunk read_file(std::span<char> buffer);
    Chunk read_pipe(std::span<char> buffer);
    Chunk read_now(std::span<char> buffer);
    Chunk follow(std::span<char> buffer);
    bool was_replaced() const;

    std::string path_;
    bool follows_;
    Descriptor file_;
    std::pair<dev_t, ino_t> identity_;
    bool is_regular_ = true;
    bool keeps_descriptor_ = true;
    std::atomic<std::uint64_t> position_ = 0;

    ReadHistory history_;
    /// A followed file was truncated or replaced, by what may yet prove to be a copy of it.
    bool has_changed_ = false;
};

} // namespace babelcall::io
