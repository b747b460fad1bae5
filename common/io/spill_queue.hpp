#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string_view>

#include "io/descriptor.hpp"

namespace babelcall::io {

/// A queue of bytes of any length. What exceeds its memory waits in a temporary file that has no
/// name. A position counts all the bytes that were ever added.
class SpillQueue {
public:
    explicit SpillQueue(std::size_t most_in_memory = std::size_t{48} << 20)
        : most_in_memory_{most_in_memory}
    {}

    bool empty() const { return begin_ == end_; }
    std::uint64_t begin() const { return begin_; }
    std::uint64_t end() const { return end_; }

    /// Adds one item. `write` gets room for `most` bytes, and returns the end of what it wrote.
    template <typename Write>
    [[gnu::always_inline]] void push(std::size_t most, Write&& write)
    {
        if (static_cast<std::size_t>(room_end_ - room_) < most) [[unlikely]] {
            add_block(most);
        }
        char* const next = write(room_);
        end_ += static_cast<std::uint64_t>(next - std::exchange(room_, next));
    }

    /// Some whole items from the first on, which last until the next `front` or `push`. The queue
    /// must not be empty.
    std::string_view front();
    void pop(std::size_t bytes) { begin_ += bytes; }
    /// Changes a byte that is still in the queue.
    void replace(std::uint64_t position, char byte);

private:
    struct Block {
        std::uint64_t begin;
        /// Null while they are in the file, at the offset `begin`.
        std::unique_ptr<char[]> bytes;
    };

    void add_block(std::size_t least);
    std::size_t size_of(std::size_t index) const;
    void write_at(std::uint64_t position, std::string_view bytes);

    std::size_t most_in_memory_;
    std::deque<Block> blocks_;
    Descriptor file_;
    std::uint64_t begin_ = 0;
    std::uint64_t end_ = 0;
    /// What is free of the last block.
    char* room_ = nullptr;
    char* room_end_ = nullptr;
};

} // namespace babelcall::io
