#pragma once

#include <cstdint>
#include <vector>

#include "formats/ouroboros/call.hpp"

namespace babelcall::ouroboros {

/// Spreads one thread's calls over lanes, so that they nest within each even in async code.
class Lanes {
public:
    /// Sets `call.lane` to one whose innermost call outlasts it: the latest used, else the first.
    void begin(Call& call);
    void end(Call& call);
    /// The exit of a call that has begun is now known.
    void learn_exit(const Call& call);

private:
    std::uint32_t first_outlasting(std::uint64_t exit);
    void set_innermost(std::uint32_t lane, Call* call);

    /// By lane. The size is a power of two.
    std::vector<Call*> innermost_{nullptr};
    /// A binary tree over the lanes, rooted at 1: the latest exit of an innermost call below.
    std::vector<std::uint64_t> latest_exit_{no_record, no_record};
    std::uint32_t current_ = 0;
    bool calls_cross_ = false;
};

} // namespace babelcall::ouroboros
