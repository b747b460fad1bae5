#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

#include <absl/container/flat_hash_map.h>

#include "io/text_hash.hpp"
#include "ouroboros/call.hpp"
#include "ouroboros/pool.hpp"
#include "ouroboros/records.hpp"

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
        std::string id;
        std::string function;
        Call* call = nullptr;
        /// With the thread's token.
        std::size_t bytes = 0;
    };

    void add_shared(Named& named);
    Named& take_shared(std::string_view id, std::string_view function);
    bool is_shared(std::string_view id) const;

    Pool<Named> pool_;
    std::size_t bytes_ = 0;

    absl::flat_hash_map<std::string_view, Named*, io::TextHash> by_unique_id_;
    // Calls that share their id with another, by id and function.
    std::map<std::tuple<std::string_view, std::string_view, std::uint64_t>, Named*> by_age_;
    std::map<std::tuple<std::string_view, std::string_view, const Thread*, std::uint64_t>, Named*>
        by_thread_;
};

} // namespace babelcall::ouroboros
