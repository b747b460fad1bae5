#include "model/frame_table.hpp"

#include <tuple>

#include <absl/hash/hash.h>

#include "base/short_text.hpp"

namespace babelcall::model {
namespace {

/// An index slot, with the room that a hash table leaves free.
constexpr std::size_t index_overhead = 32;

auto content(const Frame& frame)
{
    return std::tuple{frame.function, frame.filename,   frame.line, frame.line_end,
                      frame.column,   frame.column_end, frame.kind};
}

} // namespace

std::size_t FrameTable::HashContent::operator()(const Frame* frame) const
{
    return absl::HashOf(base::TextKey{frame->function}, base::TextKey{frame->filename}, frame->line,
                        frame->line_end, frame->column, frame->column_end);
}

bool FrameTable::SameContent::operator()(const Frame* left, const Frame* right) const
{
    return content(*left) == content(*right);
}

const Frame* FrameTable::intern(const Frame& frame)
{
    if (const auto known = frame_index_.find(&frame); known != frame_index_.end()) {
        return *known;
    }
    Frame& copy = frames_.emplace_back(frame);
    copy.function = intern(frame.function);
    copy.filename = intern(frame.filename);
    copy.id = static_cast<std::uint32_t>(frames_.size() - 1);
    frame_index_.insert(&copy);
    bytes_ += sizeof(Frame) + index_overhead;
    return &copy;
}

std::string_view FrameTable::intern(std::string_view text)
{
    if (const auto known = string_index_.find({text}); known != string_index_.end()) {
        return known->text;
    }
    const std::string_view copy = strings_.emplace_back(text);
    string_index_.insert({copy});
    bytes_ += sizeof(std::string) + text.size() + index_overhead;
    return copy;
}

} // namespace babelcall::model
