#pragma once

#include <cstddef>
#include <string_view>

namespace babelcall::austin_text {

/// What the lines at the start of a file are.
struct LineCounts {
    /// `# austin:` and `# mode:`.
    std::size_t headers = 0;
    std::size_t samples = 0;
    std::size_t folded_stacks = 0;
    /// Blank lines and other metadata are not counted.
    std::size_t others = 0;
};

/// `head` may be UTF-16, and may end within a line. Counting stops at a few samples.
LineCounts count_lines(std::string_view head);

} // namespace babelcall::austin_text
