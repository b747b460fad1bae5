#pragma once

#include <string>

#include "analysis/call_stacks.hpp"
#include "base/time.hpp"

namespace babelcall::analysis {

/// A program that crashes and starts again may get the same pid, as it does in a container. Only
/// our recorder says so. In other inputs the sign is that its outermost function begins again after
/// a silence.
class Restarts {
public:
    /// Whether this entry, which is due on this lane, shows one. It is then counted.
    bool is_shown_by(const model::CallEntry& entry, std::int64_t time, const Lane& lane,
                     CallStacks& stacks)
    {
        const std::int64_t latest = *lane.process_time;
        return latest != before_all && time > latest &&
               base::elapsed(latest, time) >= least_silence_ns &&
               follows_silence(entry, base::elapsed(latest, time), lane, stacks);
    }

    /// Empty if there was none.
    std::string warning() const;

private:
    static constexpr std::uint64_t least_silence_ns = 10 * base::ns_per_ms;

    bool follows_silence(const model::CallEntry& entry, std::uint64_t silence_ns, const Lane& lane,
                         CallStacks& stacks);

    std::uint64_t count_ = 0;
    std::string first_;
};

} // namespace babelcall::analysis
