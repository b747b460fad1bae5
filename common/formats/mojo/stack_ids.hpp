#pragma once

#include <cstdint>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "formats/mojo/records.hpp"

namespace babelcall::mojo {

/// Numbers stacks from 1. To bound memory it forgets them all now and then; no id is used twice.
class StackIds {
public:
    std::uint64_t id_of(Frames frames)
    {
        const absl::string_view key{reinterpret_cast<const char*>(frames.data()),
                                    frames.size_bytes()};
        if (const auto known = ids_.find(key); known != ids_.end()) {
            return known->second;
        }
        bytes_ += key.size() + bytes_per_entry;
        if (bytes_ > greatest_bytes) {
            ids_.clear();
            bytes_ = 0;
        }
        return ids_[key] = ++last_id_;
    }

private:
    static constexpr std::size_t bytes_per_entry = 96;
    static constexpr std::size_t greatest_bytes = std::size_t{16} << 20;

    /// By the bytes of the frames' addresses.
    absl::flat_hash_map<std::string, std::uint64_t> ids_;
    std::size_t bytes_ = 0;
    std::uint64_t last_id_ = 0;
};

} // namespace babelcall::mojo
