#include "io/read_history.hpp"

#include <algorithm>
#include <utility>

#include <unistd.h>
#include <zlib.h>

namespace babelcall::io {
namespace {

std::uint32_t add_to_checksum(std::uint32_t checksum, std::string_view bytes)
{
    return static_cast<std::uint32_t>(
        ::crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

/// Empty if they cannot be read. The reading proper then says why.
std::string bytes_at(const Descriptor& file, std::uint64_t offset, std::size_t size)
{
    std::string bytes(size, '\0');
    const ssize_t found = ::pread(file.get(), bytes.data(), size, static_cast<off_t>(offset));
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(found, 0)));
    return bytes;
}

} // namespace

void ReadHistory::add(std::string_view bytes)
{
    constexpr std::size_t kept_size = 256;
    size_ += bytes.size();
    head_ += bytes.substr(0, kept_size - head_.size());
    tail_ += bytes.substr(bytes.size() - std::min(bytes.size(), kept_size));
    tail_.erase(0, tail_.size() - std::min(tail_.size(), kept_size));
    checksum_ = add_to_checksum(checksum_, bytes);
}

bool ReadHistory::has_same_end(const Descriptor& file) const
{
    return bytes_at(file, size_ - tail_.size(), tail_.size()) == tail_;
}

bool ReadHistory::is_start_of(const Descriptor& file) const
{
    constexpr std::uint64_t piece_size = std::uint64_t{64} * 1024;
    if (!has_same_end(file)) {
        return false;
    }
    std::uint32_t checksum = 0;
    for (std::uint64_t offset = 0; offset < size_; offset += piece_size) {
        checksum =
            add_to_checksum(checksum, bytes_at(file, offset, std::min(piece_size, size_ - offset)));
    }
    return checksum == checksum_;
}

bool ReadHistory::is_copy_under_way(const Descriptor& file, bool was_under_way)
{
    constexpr std::chrono::seconds longest_pause{2};
    const auto size = static_cast<std::uint64_t>(::lseek(file.get(), 0, SEEK_END));
    if (std::exchange(copy_size_, size) != size || !was_under_way) {
        copy_grew_at_ = Clock::now();
    }
    return size < size_ && head_.starts_with(bytes_at(file, 0, head_.size())) &&
           (size == 0 || Clock::now() - copy_grew_at_ < longest_pause);
}

} // namespace babelcall::io
