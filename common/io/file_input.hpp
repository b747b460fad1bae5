#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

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
    /// At opening; 0 for a pipe.
    std::uint64_t size() const { return size_; }

private:
    bool open();
    Chunk read_pipe(std::span<char> buffer);
    Chunk read_now(std::span<char> buffer);
    Chunk follow(std::span<char> buffer);
    bool was_rewritten() const;
    bool was_replaced() const;
    Chunk restart();

    std::string path_;
    bool follows_;
    Descriptor file_;
    bool is_regular_ = true;
    bool has_ended_ = false;
    std::atomic<std::uint64_t> position_ = 0;
    std::uint64_t size_ = 0;
    /// The last bytes read from a followed file.
    std::string tail_;
};

} // namespace babelcall::io
