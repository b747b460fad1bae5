#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>

#include <absl/container/flat_hash_map.h>

#include "base/pool.hpp"
#include "base/short_text.hpp"
#include "base/text_buffer.hpp"
#include "formats/ouroboros/call.hpp"
#include "formats/ouroboros/records.hpp"

namespace babelcall::ouroboros {

/// Pairs exits with entries. Ids repeat, since forked C and C++ processes draw the same ones.
class OpenCalls {
public:
    /// Throws std::length_error past the limits.
    void open(const CallEntry& entry, Call& call);

    /// The call that an exit ends, or null for an orphan. Among calls with one id, it prefers the
    /// same function, then the thread that has waited longest, then that thread's innermost call.
    Call* close(std::string_view id, std::string_view function);

private:
    struct Named {
        std::string_view id;
        std::string_view function;
        base::TextBuffer text;
        Call* call = nullptr;
        /// With the thread's token.
        std::size_t bytes = 0;
    };

    /// The open calls whose ids end alike. Most are alone, and then need no other index.
    struct Bin {
        Named* only = nullptr;
        std::size_t count = 0;
    };

    Bin& bin_of(std::string_view id);
    void add_to_index(Named& named);
    Named* take_from_index(std::string_view id, std::string_view function);
    void add_shared(Named& named);
    Named& take_shared(std::string_view id, std::string_view function);
    bool is_shared(std::string_view id) const;

    base::Pool<Named> pool_;
    std::size_t bytes_ = 0;

    static constexpr unsigned bin_bits = 9;
    std::array<Bin, 1U << bin_bits> bins_;
    absl::flat_hash_map<base::TextKey, Named*> by_unique_id_;
    // Calls that share their id with another, by id and function.
    std::map<std::tuple<std::string_view, std::string_view, std::uint64_t>, Named*> by_age_;
    std::map<std::tuple<std::string_view, std::string_view, const Thread*, std::uint64_t>, Named*>
        by_thread_;
};

} // namespace babelcall::ouroboros
