#include "tree/folded_lines.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace babelcall::plugin {

void FoldedLines::open(std::string text)
{
    levels_.push_back({next_number()});
    lines_.push_back({std::move(text), {}, Line::Kind::Opening, levels_.size() - 2});
}

void FoldedLines::close(std::string_view text, std::optional<std::uint64_t> duration_ns,
                        bool may_fold)
{
    const std::uint64_t start = levels_.back().start;
    levels_.pop_back();
    if (is_in_leaf()) {
        lines_.back().text += text;
        lines_.back().duration_ns = duration_ns;
        lines_.back().kind = Line::Kind::Whole;
    } else {
        lines_.push_back({std::string{text}, duration_ns, Line::Kind::Closing, levels_.size() - 1});
    }
    std::optional<std::uint64_t>& earlier = levels_.back().callee_start;
    if (!may_fold) {
        earlier.reset();
    } else if (!earlier || *earlier < taken_ || !fold(*earlier, start)) {
        earlier = start;
    }
}

bool FoldedLines::fold(std::uint64_t earlier_start, std::uint64_t start)
{
    const auto earlier = lines_.begin() + static_cast<std::ptrdiff_t>(earlier_start - taken_);
    const auto later = lines_.begin() + static_cast<std::ptrdiff_t>(start - taken_);
    const auto repeats = [&](const Line& one, const Line& other) {
        return one.text == other.text && one.kind == other.kind &&
               one.duration_ns.has_value() == other.duration_ns.has_value() &&
               (one.count == other.count || &one == &*earlier);
    };
    if (!std::equal(earlier, later, later, lines_.end(), repeats)) {
        return false;
    }
    ++earlier->count;
    for (auto sum = earlier, added = later; sum != later; ++sum, ++added) {
        if (sum->duration_ns) {
            base::add_to(*sum->duration_ns, added->duration_ns.value_or(0));
        }
    }
    lines_.erase(later, lines_.end());
    return true;
}

void FoldedLines::add(std::string text, std::optional<std::uint64_t> duration_ns)
{
    levels_.back().callee_start.reset();
    lines_.push_back({std::move(text), duration_ns, Line::Kind::Whole, levels_.size() - 1});
}

FoldedLines::Line FoldedLines::take()
{
    Line line = std::move(lines_.front());
    lines_.pop_front();
    ++taken_;
    counts_.resize(line.depth);
    counts_.push_back(line.count *= counts_.empty() ? 1 : counts_.back());
    return line;
}

} // namespace babelcall::plugin
