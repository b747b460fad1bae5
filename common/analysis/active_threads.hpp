#pragma once

#include <algorithm>
#include <cstddef>

#include <absl/container/node_hash_map.h>

namespace babelcall::analysis {

/// State for each thread that is active. Nothing says that a thread has ended, so the idle ones
/// are dropped whenever the table has doubled.
template <typename Key, typename State>
class ActiveThreads : public absl::node_hash_map<Key, State> {
public:
    /// To be called before adding. `retire(State&)` returns whether the state is to go.
    template <typename Retire>
    void make_room(Retire retire)
    {
        if (this->size() >= limit_) {
            absl::erase_if(*this, [&](auto& entry) { return retire(entry.second); });
            limit_ = std::max(least_limit, 2 * this->size());
        }
    }

private:
    static constexpr std::size_t least_limit = 1024;

    std::size_t limit_ = least_limit;
};

} // namespace babelcall::analysis
