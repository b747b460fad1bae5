#include "io/decoded_input.hpp"

#include <cstring>

#include "base/error.hpp"

namespace babelcall::io {
namespace {

constexpr std::size_t head_size = 4;
constexpr std::size_t storage_size = std::size_t{64} * 1024;

// doc/limits.md states these. Real traces and profiles shrink 5 to 100 times. With zstd, a loop
// that repeats one line shrinks up to 13,000 times, and a run of one byte 32,000 times.
constexpr std::uint64_t greatest_ratio = 20000;
constexpr std::uint64_t bytes_at_any_ratio = std::uint64_t{256} << 20;

} // namespace

DecodedInput::DecodedInput(Input& encoded, FindCodec find_codec, std::string name)
    : encoded_{encoded}, find_codec_{find_codec}, name_{std::move(name)}
{}

Chunk DecodedInput::read(std::span<char> buffer)
{
    for (;;) {
        if (!has_chosen_ && pending_.size() >= head_size) {
            codec_ = find_codec_(pending_);
            has_chosen_ = true;
        }
        if (const std::size_t size = has_chosen_ ? decode(buffer) : 0) {
            return {ReadStatus::Data, size};
        }
        const Chunk chunk = has_chosen_ && !codec_ ? encoded_.read(buffer) : Chunk{fetch()};
        if (chunk.status == ReadStatus::Restarted) {
            codec_.reset();
            has_chosen_ = false;
            pending_ = {};
            bytes_in_ = bytes_out_ = 0;
        } else if (chunk.status == ReadStatus::End && !has_chosen_) {
            codec_ = find_codec_(pending_);
            has_chosen_ = true;
            continue;
        } else if (chunk.status == ReadStatus::End && codec_) {
            was_cut_short_ = !pending_.empty() || !codec_->is_at_boundary();
        }
        if (chunk.status != ReadStatus::Data || chunk.size > 0) {
            return chunk;
        }
    }
}

ReadStatus DecodedInput::fetch()
{
    const std::size_t kept = pending_.size();
    if (kept > 0) {
        std::memmove(storage_.data(), pending_.data(), kept);
    }
    // An input that passes through needs room for its head alone.
    storage_.resize(codec_ ? storage_size : head_size);
    pending_ = {storage_.data(), kept};
    const Chunk chunk = encoded_.read(std::span{storage_}.subspan(kept));
    pending_ = {storage_.data(), kept + chunk.size};
    bytes_in_ += chunk.size;
    return chunk.status;
}

std::size_t DecodedInput::decode(std::span<char> buffer)
{
    if (!codec_) {
        const std::size_t size = pending_.copy(buffer.data(), buffer.size());
        pending_.remove_prefix(size);
        return size;
    }
    std::span<char> room = buffer;
    try {
        if (bytes_out_ > bytes_at_any_ratio && bytes_out_ / greatest_ratio > bytes_in_) {
            throw base::Error{"it expands more than {} times, which is the limit", greatest_ratio};
        }
        if (failure_.empty()) {
            codec_->decode(pending_, room);
        }
    } catch (const base::Error& error) {
        failure_ = error.what();
    }
    // What was decoded before a failure goes out first.
    const std::size_t size = buffer.size() - room.size();
    if (size == 0 && !failure_.empty()) {
        throw base::Error{"Cannot decompress `{}` at byte {}: {}", name_,
                          bytes_in_ - pending_.size(), failure_};
    }
    bytes_out_ += size;
    return size;
}

std::string read_head(Input& input, std::size_t size)
{
    DecodedInput decompressed{input, find_decompressor, {}};
    std::string head(size, '\0');
    std::size_t filled = 0;
    try {
        for (std::size_t added = 1; added > 0 && filled < size; filled += added) {
            added = decompressed.read(std::span{head}.subspan(filled)).size;
        }
    } catch (const base::Error&) {
        // Whoever reads the file in earnest reports this.
    }
    head.resize(filled);
    return head;
}

} // namespace babelcall::io
