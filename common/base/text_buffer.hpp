#pragma once

#include <memory>
#include <string_view>

#include "base/short_text.hpp"

namespace babelcall::base {

/// Owns the text behind a few views. It is made to be used again, which then allocates nothing.
class TextBuffer {
public:
    /// Copies the texts, in place of those held so far, and points the views at the copies.
    template <typename... Views>
    void hold(Views&... views)
    {
        size_ = (views.size() + ...);
        if (size_ > capacity_) {
            bytes_ = std::make_unique_for_overwrite<char[]>(size_);
            capacity_ = size_;
        }
        char* next = bytes_.get();
        ((copy_text(next, views), views = {next, views.size()}, next += views.size()), ...);
    }

    /// Keeps the storage, unless it is unusually large.
    void clear()
    {
        constexpr std::size_t most_kept_bytes = 512;
        size_ = 0;
        if (capacity_ > most_kept_bytes) {
            bytes_.reset();
            capacity_ = 0;
        }
    }

    std::size_t size() const { return size_; }

private:
    std::unique_ptr<char[]> bytes_;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

} // namespace babelcall::base
