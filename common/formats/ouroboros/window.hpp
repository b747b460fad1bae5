#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/pool.hpp"

namespace babelcall::ouroboros {

/// Holds a sliding range of numbered items. Unlike a ring, it goes round only as much memory as
/// the range needs at the moment, which keeps it in the cache.
template <typename T>
class Window {
public:
    /// `capacity` is a power of two.
    explicit Window(std::size_t capacity)
        : pages_(2 * std::max(capacity / page_size, std::size_t{1})), mask_{pages_.size() - 1}
    {}

    T& operator[](std::uint64_t number) const
    {
        return (*pages_[(number / page_size) & mask_])[number % page_size];
    }

    /// Makes room for the next number, and lets go of those below `oldest`. The item is as its
    /// last user left it.
    T& extend(std::uint64_t number, std::uint64_t oldest)
    {
        if (number % page_size == 0) {
            for (; first_page_ < oldest / page_size; ++first_page_) {
                pool_.give_back(*pages_[first_page_ & mask_]);
            }
            pages_[(number / page_size) & mask_] = &pool_.take();
        }
        return (*this)[number];
    }

private:
    static constexpr std::size_t page_size = 128;
    using Page = std::array<T, page_size>;

    base::Pool<Page> pool_;
    std::vector<Page*> pages_;
    std::size_t mask_;
    std::uint64_t first_page_ = 0;
};

} // namespace babelcall::ouroboros
