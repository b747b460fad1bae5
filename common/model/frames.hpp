#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace babelcall::model {

enum class FrameKind : std::uint8_t { Python, Native, Kernel };

struct Frame {
    std::string_view function;
    std::string_view filename;
    std::int64_t line = 0;
    std::int64_t line_end = 0;
    std::int64_t column = 0;
    std::int64_t column_end = 0;
    FrameKind kind = FrameKind::Python;
    /// Counts from 0 within a FrameTable.
    std::uint32_t id = 0;
};

/// Outermost first. Frames of one table are equal exactly when their addresses are.
using Frames = std::span<const Frame* const>;

} // namespace babelcall::model
