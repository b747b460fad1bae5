#pragma once

#include <algorithm>
#include <limits>
#include <string_view>

#include "io/input.hpp"

namespace babelcall::io {

/// Serves bytes that someone else owns, at most `piece_size` at a time.
class MemoryInput final : public Input {
public:
    explicit MemoryInput(std::string_view bytes,
                         std::size_t piece_size = std::numeric_limits<std::size_t>::max())
        : bytes_{bytes}, piece_size_{piece_size}
    {}

    Chunk read(std::span<char> buffer) override
    {
        const std::size_t size = bytes_.copy(buffer.data(), std::min(buffer.size(), piece_size_));
        bytes_.remove_prefix(size);
        return {size > 0 ? ReadStatus::Data : ReadStatus::End, size};
    }

private:
    std::string_view bytes_;
    std::size_t piece_size_;
};

} // namespace babelcall::io
