#pragma once

#include <cstddef>
#include <span>

namespace babelcall::io {

/// What asking an input for more gave. No reader ever blocks.
enum class ReadStatus {
    Data,
    /// Nothing yet, from a pipe or a followed file.
    Quiet,
    /// A followed file was truncated or replaced: what comes next is the start of a file.
    Restarted,
    End,
};

struct Chunk {
    ReadStatus status;
    /// Not 0 exactly when `status` is Data.
    std::size_t size = 0;
};

/// A source of bytes, in pieces of any size.
class Input {
public:
    virtual ~Input() = default;

    virtual Chunk read(std::span<char> buffer) = 0;
    /// Whether the input ended in the middle of a compressed frame.
    virtual bool was_cut_short() const { return false; }
    /// Whether it will stay quiet for good, so that a reader should give out all that it holds.
    virtual bool is_stopped() const { return false; }
};

} // namespace babelcall::io
