#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include <sys/types.h>

#include "io/descriptor.hpp"
#include "io/input.hpp"

namespace babelcall::io {

/// Whether the path names a pipe, FIFO or socket, which can be read only once.
bool is_pipe(const std::string& path);

/// The bytes waiting in a pipe, without consuming them. Waits until `is_enough` accepts them or
/// the writer leaves, or for a few seconds after they last grew.
std::string peek_pipe(const std::string& path,
                      const std::function<bool(std::string_view)>& is_enough);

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
    using Clock = std::chrono::steady_clock;

    /// What is remembered of the bytes read from a followed file.
    struct History {
        std::string head;
        std::string tail;
        std::uint32_t checksum = 0;
    };

    bool open();
    Chunk read_file(std::span<char> buffer);
    Chunk read_pipe(std::span<char> buffer);
    Chunk read_now(std::span<char> buffer);
    std::string bytes_at(std::uint64_t offset, std::size_t size) const;
    Chunk follow(std::span<char> buffer);
    void remember(std::string_view bytes);
    bool was_replaced() const;
    bool is_copy_under_way();
    bool starts_with_history() const;

    std::string path_;
    bool follows_;
    Descriptor file_;
    std::pair<dev_t, ino_t> identity_;
    bool is_regular_ = true;
    bool keeps_descriptor_ = true;
    std::atomic<std::uint64_t> position_ = 0;

    History history_;
    /// A followed file was truncated or replaced, by what may yet prove to be a copy of it.
    bool has_changed_ = false;
    std::uint64_t copy_size_ = 0;
    Clock::time_point copy_grew_at_;
};

} // namespace babelcall::io
