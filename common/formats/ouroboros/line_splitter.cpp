#include "formats/ouroboros/line_splitter.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "formats/ouroboros/limits.hpp"

namespace babelcall::ouroboros {

io::ReadStatus LineSplitter::next(std::string_view& lines)
{
    lines = {};
    if (!block_ || end_ == block_->capacity()) {
        start_block();
    }
    char* const data = block_->data();
    const io::Chunk chunk = input_.read({data + end_, block_->capacity() - end_});
    std::size_t added = chunk.size;
    const bool file_ended =
        chunk.status == io::ReadStatus::End || chunk.status == io::ReadStatus::Restarted;
    if (file_ended && end_ > begin_) {
        data[end_] = '\n';
        added = 1;
    }
    const auto* const last_newline = static_cast<const char*>(::memrchr(data + end_, '\n', added));
    end_ += added;
    std::memset(data + end_, ' ', TextBlock::padding);
    if (last_newline) {
        lines = {data + begin_, last_newline + 1};
        begin_ += lines.size();
    }
    return chunk.status;
}

void LineSplitter::start_block()
{
    // Small enough to stay in the cache while it is parsed.
    constexpr std::size_t usual_capacity = std::size_t{64} * 1024;
    const std::size_t unfinished = end_ - begin_;
    if (unfinished > limits::line_bytes) {
        throw std::length_error{"line too long"};
    }
    const std::size_t capacity = std::clamp(2 * unfinished, usual_capacity, limits::line_bytes + 1);
    std::shared_ptr<TextBlock> block;
    if (capacity == usual_capacity && !earlier_blocks_.empty() &&
        earlier_blocks_.front().use_count() == 1) {
        block = std::move(earlier_blocks_.front());
        earlier_blocks_.pop_front();
        block->forget_derived();
    } else {
        block = std::make_shared<TextBlock>(capacity);
    }
    if (unfinished > 0) {
        std::memcpy(block->data(), block_->data() + begin_, unfinished);
    }
    if (block_ && block_->capacity() == usual_capacity) {
        // An unheld block goes first, or a run of blank lines would queue behind a held one.
        earlier_blocks_.insert(
            block_.use_count() == 1 ? earlier_blocks_.begin() : earlier_blocks_.end(), block_);
    }
    block_ = std::move(block);
    begin_ = 0;
    end_ = unfinished;
}

} // namespace babelcall::ouroboros
