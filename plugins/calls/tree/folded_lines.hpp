#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

namespace babelcall::plugin {

/// The latest lines of one track. A call whose lines repeat those of the call before it, but for
/// their durations, is added to that one.
class FoldedLines {
public:
    struct Line {
        enum class Kind : std::uint8_t { Whole, Opening, Closing };

        std::string text;
        std::optional<std::uint64_t> duration_ns;
        Kind kind = Kind::Whole;
        std::size_t depth = 0;
        /// How many calls it stands for: in each call of its caller, and once taken, in all.
        std::uint64_t count = 1;
    };

    void open(std::string text);
    /// Whether the innermost open span has no line but its first, and that is still here.
    bool is_in_leaf() const { return !lines_.empty() && lines_.back().kind == Line::Kind::Opening; }
    /// A leaf's line goes on with `text`; otherwise that is a line of its own.
    void close(std::string_view text, std::optional<std::uint64_t> duration_ns, bool may_fold);
    /// For a line that is no span's.
    void add(std::string text, std::optional<std::uint64_t> duration_ns);

    std::size_t size() const { return lines_.size(); }
    /// Nothing is added to the first line once it is taken.
    Line take();

private:
    struct Level {
        /// The number of its first line.
        std::uint64_t start = 0;
        /// That of its latest callee's, if the next may fold into it.
        std::optional<std::uint64_t> callee_start;
    };

    std::uint64_t next_number() const { return taken_ + lines_.size(); }
    bool fold(std::uint64_t earlier_start, std::uint64_t start);

    std::deque<Line> lines_;
    std::uint64_t taken_ = 0;
    /// The track itself, and then its open spans.
    std::vector<Level> levels_{Level{}};
    /// By depth: the counts of the lines that enclose the next to be taken.
    std::vector<std::uint64_t> counts_;
};

} // namespace babelcall::plugin
