#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "base/hash_slot.hpp"
#include "formats/mojo/records.hpp"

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
    const Frame* frame(std::uint64_t key)
    {
        const Recent& recent = recent_for(key);
        return recent.key == key && recent.table == target_ ? recent.frame : look_up_frame(key);
    }

    /// An estimate of the memory held.
    std::size_t bytes() const;

private:
    struct Table {
        absl::flat_hash_map<std::uint64_t, std::string_view> strings;
        absl::flat_hash_map<std::uint64_t, const Frame*> frames;
    };

    /// A frame that a table lately gave for a key. Stacks name the same few again and again.
    struct Recent {
        const Table* table = nullptr;
        std::uint64_t key = 0;
        const Frame* frame = nullptr;
    };
    static constexpr unsigned recent_bits = 9;

    Recent& recent_for(std::uint64_t key) { return recent_[base::slot_of(key, recent_bits)]; }
    const Frame* look_up_frame(std::uint64_t key);

    absl::node_hash_map<std::int64_t, Table> by_pid_;
    Table latest_;
    /// Definitions for the next sample, from a producer that writes them before its Stack event.
    Table ahead_;
    bool defines_ahead_ = false;
    Table* process_ = nullptr;
    Table* target_ = &ahead_;
    std::size_t key_count_ = 0;
    std::array<Recent, 1U << recent_bits> recent_;
};

} // namespace babelcall::mojo
