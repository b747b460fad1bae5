#pragma once

#include <atomic>
#include <cstdint>
#include <limits>

#include "io/input.hpp"

namespace babelcall::io {

/// Passes an input on until it is told to stop, and is quiet for ever after.
class StoppableInput final : public Input {
public:
    explicit StoppableInput(Input& input) : input_{input} {}

    /// Lets about this many more bytes through, if they are there at once. Another thread may be
    /// reading.
    void stop_after(std::int64_t bytes) { allowance_ = bytes; }

    Chunk read(std::span<char> buffer) override
    {
        const std::int64_t allowance = allowance_;
        const Chunk chunk = allowance > 0 ? input_.read(buffer) : Chunk{ReadStatus::Quiet};
        if (allowance != unlimited) {
            allowance_ = chunk.status == ReadStatus::Quiet
                             ? 0
                             : allowance - static_cast<std::int64_t>(chunk.size);
        }
        return chunk;
    }

    bool was_cut_short() const override { return input_.was_cut_short(); }
    bool is_stopped() const override { return allowance_ <= 0; }

private:
    static constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

    Input& input_;
    std::atomic<std::int64_t> allowance_ = unlimited;
};

} // namespace babelcall::io
