#pragma once

#include <deque>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_set.h>

#include "base/short_text.hpp"
#include "model/frames.hpp"

namespace babelcall::model {

/// Keeps one copy of each distinct frame and string, at an address that never changes.
class FrameTable {
public:
    /// Ignores `frame.id`.
    const Frame* intern(const Frame& frame);
    std::string_view intern(std::string_view text);

    /// An estimate of the memory held.
    std::size_t bytes() const { return bytes_; }

private:
    struct HashContent {
        std::size_t operator()(const Frame* frame) const;
    };
    struct SameContent {
        bool operator()(const Frame* left, const Frame* right) const;
    };

    std::deque<Frame> frames_;
    std::deque<std::string> strings_;
    absl::flat_hash_set<const Frame*, HashContent, SameContent> frame_index_;
    absl::flat_hash_set<base::TextKey> string_index_;
    std::size_t bytes_ = 0;
};

} // namespace babelcall::model
