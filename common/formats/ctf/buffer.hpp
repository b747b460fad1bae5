#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include <endian.h>

#include "base/short_text.hpp"

namespace babelcall::ctf {

/// Encoded fields.
class Buffer {
public:
    Buffer() = default;
    /// Keeps `footprint`, which several buffers share, in step with the memory it holds.
    explicit Buffer(std::size_t& footprint) : footprint_{&footprint} {}
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() { release(); }

    /// Appends the low `bytes` bytes of a value.
    void put_integer(std::uint64_t value, unsigned bytes)
    {
        // Storing all eight bytes is faster than choosing a width.
        char* const at = room_for(sizeof value);
        value = htole64(value);
        std::memcpy(at, &value, sizeof value);
        end_ = at + bytes;
    }

    void put_bytes(std::string_view bytes)
    {
        if (!bytes.empty()) {
            char* const at = room_for(bytes.size());
            std::memcpy(at, bytes.data(), bytes.size());
            end_ = at + bytes.size();
        }
    }

    /// A NUL in the text, which would end the field, is spelt out as text/clean.hpp describes.
    void put_string(std::string_view text)
    {
        char* const at = room_for(text.size() + 1);
        if (const bool has_nul = base::copy_text(at, text); has_nul) [[unlikely]] {
            put_cleaned(text);
            return;
        }
        at[text.size()] = '\0';
        end_ = at + text.size() + 1;
    }

    std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
    std::string_view bytes() const { return {begin_, size()}; }
    void truncate(std::size_t size) { end_ = begin_ + size; }
    /// Empties the buffer and frees its memory.
    void release();

private:
    char* room_for(std::size_t bytes)
    {
        if (static_cast<std::size_t>(limit_ - end_) < bytes) [[unlikely]] {
            grow(bytes);
        }
        return end_;
    }

    void grow(std::size_t bytes);
    void put_cleaned(std::string_view text);

    char* begin_ = nullptr;
    char* end_ = nullptr;
    char* limit_ = nullptr;
    std::size_t* footprint_ = nullptr;
};

} // namespace babelcall::ctf
