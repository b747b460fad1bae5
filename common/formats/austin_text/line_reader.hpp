#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "io/input.hpp"

namespace babelcall::austin_text {

/// doc/limits.md states this.
inline constexpr std::size_t line_limit = std::size_t{32} << 20;

struct Line {
    /// Valid until the next line is read.
    std::string_view text;
    /// False for what a file ends with, if that has no line end.
    bool is_ended = true;
};

/// Cuts an input into lines. LF, CRLF and CR all end one; a CRLF leaves a space on the next.
class LineReader {
public:
    explicit LineReader(io::Input& input) : input_{input} {}

    /// Sets `line` if it gives Data. Throws mojo::BadData for a line over the limit.
    io::ReadStatus next(Line& line);

private:
    io::ReadStatus read_more();

    io::Input& input_;
    std::string buffer_;
    /// The unread bytes of the buffer. Those before `searched_` hold no line end.
    std::size_t begin_ = 0;
    std::size_t searched_ = 0;
    std::size_t end_ = 0;
    bool ends_in_carriage_return_ = false;
    /// The End or Restarted that follows the line just given.
    io::ReadStatus pending_ = io::ReadStatus::Data;
};

} // namespace babelcall::austin_text
