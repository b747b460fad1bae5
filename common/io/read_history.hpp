#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "io/descriptor.hpp"

namespace babelcall::io {

/// What has been read of a followed file. When that file is truncated or replaced, this tells a
/// longer copy of it, as rsync, cp and editors make, from a new file.
class ReadHistory {
public:
    void add(std::string_view bytes);

    /// Whether the last bytes read are still in their place. The size alone would miss a file that
    /// was truncated and has grown back since.
    bool has_same_end(const Descriptor& file) const;
    /// Whether the file starts with all that was read.
    bool is_start_of(const Descriptor& file) const;
    /// Whether the file starts as the old one did, is still shorter, and has grown lately.
    /// `was_under_way` is the previous answer.
    bool is_copy_under_way(const Descriptor& file, bool was_under_way);

private:
    using Clock = std::chrono::steady_clock;

    std::uint64_t size_ = 0;
    std::string head_;
    std::string tail_;
    std::uint32_t checksum_ = 0;
    std::uint64_t copy_size_ = 0;
    Clock::time_point copy_grew_at_;
};

} // namespace babelcall::io
