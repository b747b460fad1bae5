#include "formats/ctf/buffer.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

#include "text/clean.hpp"

namespace babelcall::ctf {

void Buffer::release()
{
    if (footprint_) {
        *footprint_ -= static_cast<std::size_t>(limit_ - begin_);
    }
    std::free(begin_);
    begin_ = end_ = limit_ = nullptr;
}

void Buffer::grow(std::size_t bytes)
{
    constexpr std::size_t least_capacity = 256;
    const std::size_t used = size();
    const auto old_capacity = static_cast<std::size_t>(limit_ - begin_);
    const std::size_t capacity = std::max({used + bytes, old_capacity * 3 / 2, least_capacity});
    auto* const memory = static_cast<char*>(std::realloc(begin_, capacity));
    if (!memory) {
        throw std::bad_alloc{};
    }
    begin_ = memory;
    end_ = memory + used;
    limit_ = memory + capacity;
    if (footprint_) {
        *footprint_ += capacity - old_capacity;
    }
}

void Buffer::put_cleaned(std::string_view text)
{
    put_bytes(text::clean(text));
    put_integer(0, 1);
}

} // namespace babelcall::ctf
