#include "formats/austin_text/line_reader.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "formats/mojo/bad_data.hpp"

namespace babelcall::austin_text {

io::ReadStatus LineReader::next(Line& line)
{
    for (io::ReadStatus status = std::exchange(pending_, io::ReadStatus::Data);;) {
        if (status != io::ReadStatus::Data) {
            return status;
        }
        const std::string_view bytes{buffer_.data(), end_};
        if (const std::size_t stop = bytes.find('\n', searched_); stop != std::string_view::npos) {
            line = {bytes.substr(begin_, stop - begin_)};
            begin_ = searched_ = stop + 1;
            return status;
        }
        searched_ = end_;
        status = read_more();
        if ((status == io::ReadStatus::End || status == io::ReadStatus::Restarted) && end_ > 0) {
            line = {{buffer_.data(), end_}, false};
            searched_ = end_ = 0;
            pending_ = status;
            return io::ReadStatus::Data;
        }
    }
}

io::ReadStatus LineReader::read_more()
{
    if (begin_ > 0) {
        std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
        searched_ = end_ -= std::exchange(begin_, 0);
    }
    if (end_ > line_limit) {
        throw mojo::BadData{"the line is over the limit of {} MiB", line_limit >> 20};
    }
    if (end_ == buffer_.size()) {
        // Small enough to stay in the cache while it is parsed.
        constexpr std::size_t usual_size = std::size_t{64} * 1024;
        buffer_.resize(std::clamp(2 * end_, usual_size, line_limit + 1));
    }
    const std::span<char> room = std::span{buffer_}.subspan(end_);
    const io::Chunk chunk = input_.read(room);
    end_ += chunk.size;

    const std::string_view added{room.data(), chunk.size};
    const auto blank_line_feed_at = [&](std::size_t index) {
        if (added.substr(index).starts_with('\n')) {
            room[index] = ' ';
        }
    };
    if (chunk.status != io::ReadStatus::Quiet) {
        if (std::exchange(ends_in_carriage_return_, added.ends_with('\r'))) {
            blank_line_feed_at(0);
        }
    }
    for (std::size_t i = added.find('\r'); i != std::string_view::npos; i = added.find('\r', i)) {
        room[i] = '\n';
        blank_line_feed_at(i + 1);
    }
    return chunk.status;
}

} // namespace babelcall::austin_text
