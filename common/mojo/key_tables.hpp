#pragma once

#include <cstdint>
#include <string_view>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "mojo/records.hpp"

namespace babelcall::mojo {

/// What string and frame keys mean at this point in a file. Each process has its own keys, but
/// `mojo-compress` shares them, so a key that a process lacks means its latest definition anywhere.
class KeyTables {
public:
    KeyTables() = default;
    KeyTables(const KeyTables&) = delete;
    KeyTables& operator=(const KeyTables&) = delete;

    /// At each Stack event.
    void enter_process(std::int64_t pid);
    /// After a sample's metrics.
    void leave_sample() { target_ = defines_ahead_ ? &ahead_ : process_; }
    void clear();

    void define(std::uint64_t key, std::string_view interned);
    void define(std::uint64_t key, const Frame* frame);

    /// These throw BadData for a key with no definition.
    std::string_view string(std::uint64_t key) const;
    const Frame* frame(std::uint64_t key) const
    {
        const auto found = target_->frames.find(key);
        return found != target_->frames.end() ? found->second : frame_from_elsewhere(key);
    }

    /// An estimate of the memory held.
    std::size_t bytes() const;

private:
    struct Table {
        absl::flat_hash_map<std::uint64_t, std::string_view> strings;
        absl::flat_hash_map<std::uint64_t, const Frame*> frames;
    };

    const Frame* frame_from_elsewhere(std::uint64_t key) const;

    absl::node_hash_map<std::int64_t, Table> by_pid_;
    Table latest_;
    /// Definitions for the next sample, from a producer that writes them before its Stack event.
    Table ahead_;
    bool defines_ahead_ = false;
    Table* process_ = nullptr;
    Table* target_ = &ahead_;
    std::size_t key_count_ = 0;
};

} // namespace babelcall::mojo
