#include "io/spill_queue.hpp"

#include <algorithm>
#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"

namespace babelcall::io {
namespace {

constexpr std::size_t spill_block_bytes = std::size_t{256} << 10;

[[noreturn]] void fail_to_spill(const char* action)
{
    base::throw_system_error(action, std::filesystem::temp_directory_path().native());
}

} // namespace

std::size_t SpillQueue::size_of(std::size_t index) const
{
    return (index + 1 < blocks_.size() ? blocks_[index + 1].begin : end_) - blocks_[index].begin;
}

void SpillQueue::write_at(std::uint64_t position, std::string_view bytes)
{
    if (!file_) {
        std::string path = std::filesystem::temp_directory_path() / "babelcall-XXXXXX";
        file_ = Descriptor{::mkostemp(path.data(), O_CLOEXEC)};
        if (!file_ || ::unlink(path.c_str()) != 0) {
            fail_to_spill("make a temporary file in");
        }
    }
    if (::lseek(file_.get(), static_cast<off_t>(position), SEEK_SET) < 0 ||
        !write_all(file_.get(), bytes)) {
        fail_to_spill("write a temporary file in");
    }
}

void SpillQueue::add_block(std::size_t least)
{
    if (blocks_.size() > 1 && end_ - begin_ > most_in_memory_) {
        Block& full = blocks_.back();
        write_at(full.begin, {full.bytes.get(), size_of(blocks_.size() - 1)});
        full.bytes.reset();
    }
    const std::size_t size = std::max(least, spill_block_bytes);
    room_ =
        blocks_.emplace_back(Block{end_, std::make_unique_for_overwrite<char[]>(size)}).bytes.get();
    room_end_ = room_ + size;
}

std::string_view SpillQueue::front()
{
    while (blocks_.size() > 1 && blocks_[1].begin <= begin_) {
        blocks_.pop_front();
    }
    Block& first = blocks_.front();
    const std::size_t size = size_of(0);
    if (!first.bytes) {
        first.bytes = std::make_unique_for_overwrite<char[]>(size);
        const auto offset = static_cast<off_t>(first.begin);
        const auto length = static_cast<off_t>(size);
        if (::pread(file_.get(), first.bytes.get(), size, offset) != length) {
            fail_to_spill("read a temporary file in");
        }
        // Where this fails, the room is given back only at the end.
        ::fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, length);
    }
    return std::string_view{first.bytes.get(), size}.substr(begin_ - first.begin);
}

void SpillQueue::replace(std::uint64_t position, char byte)
{
    const Block& block =
        position >= blocks_.back().begin
            ? blocks_.back()
            : *std::prev(std::ranges::upper_bound(blocks_, position, {}, &Block::begin));
    if (block.bytes) {
        block.bytes[position - block.begin] = byte;
    } else {
        write_at(position, {&byte, 1});
    }
}

} // namespace babelcall::io
