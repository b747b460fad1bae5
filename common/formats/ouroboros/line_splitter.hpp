#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <memory_resource>
#include <string_view>

#include "io/input.hpp"

namespace babelcall::ouroboros {

/// A piece of the input, with any text derived from it. Records point into one.
class TextBlock {
public:
    /// Bytes past the capacity that simdjson may read.
    static constexpr std::size_t padding = 64;

    explicit TextBlock(std::size_t capacity)
        : bytes_{std::make_unique_for_overwrite<char[]>(capacity + padding)}, capacity_{capacity}
    {}

    char* data() const { return bytes_.get(); }
    std::size_t capacity() const { return capacity_; }
    void forget_derived() { derived_.release(); }

    /// Copies items to where they last as long as the block.
    template <typename T>
    std::span<const T> keep(std::span<const T> items)
    {
        T* const copy = static_cast<T*>(derived_.allocate(items.size_bytes() + 1, alignof(T)));
        std::uninitialized_copy(items.begin(), items.end(), copy);
        return {copy, items.size()};
    }

    std::string_view keep(std::string_view text)
    {
        return {keep(std::span<const char>{text}).data(), text.size()};
    }

private:
    std::unique_ptr<char[]> bytes_;
    std::size_t capacity_;
    std::pmr::monotonic_buffer_resource derived_;
};

/// Cuts an input into runs of whole lines. Only LF ends a line.
class LineSplitter {
public:
    explicit LineSplitter(io::Input& input) : input_{input} {}

    /// Sets `lines` to zero or more lines, each ending in LF, which lie in `block()`. At the end
    /// of a file, an unfinished line is given one. Throws std::length_error for a line over the
    /// limit.
    io::ReadStatus next(std::string_view& lines);

    const std::shared_ptr<TextBlock>& block() const { return block_; }

private:
    void start_block();

    io::Input& input_;
    std::shared_ptr<TextBlock> block_;
    /// Oldest first. Reusing those that nobody else holds saves page faults.
    std::deque<std::shared_ptr<TextBlock>> earlier_blocks_;
    /// The unfinished line in the block.
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
};

} // namespace babelcall::ouroboros
