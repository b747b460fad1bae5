#pragma once

#include <string_view>

#include <absl/hash/hash.h>

namespace babelcall::io {

/// Debian 12's Abseil has a string_view of its own, and hashes the standard one twice over.
struct TextHash {
    std::size_t operator()(std::string_view text) const
    {
        return absl::HashOf(absl::string_view{text.data(), text.size()});
    }
};

} // namespace babelcall::io
