#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>

namespace babelcall::ouroboros {

/// Records are numbered in file order. This number stands for none.
inline constexpr std::uint64_t no_record = std::numeric_limits<std::uint64_t>::max();

struct Thread;

/// A call, from when its entry is read until its exit has left the timeline.
struct Call {
    std::string id;
    std::string function;
    Thread* thread = nullptr;
    std::uint64_t entry = no_record;
    std::uint64_t exit = no_record;
    /// Set once the entry has left the timeline, with the time and lane that it got.
    bool has_begun = false;
    std::int64_t begin_time = 0;
    std::uint32_t lane = 0;
    /// Its neighbours among the lane's open calls.
    Call* outer = nullptr;
    Call* inner = nullptr;
};

/// Pairs exits with entries. Ids repeat, since forked C and C++ processes draw the same ones.
class OpenCalls {
public:
    /// Throws std::length_error past the limits.
    Call& open(std::string_view id, std::string_view function, Thread& thread, std::uint64_t entry);

    /// The call that an exit ends, or null for an orphan. Among calls with one id, it prefers the
    /// same function, then the thread that has waited longest, then that thread's innermost call.
    Call* close(std::string_view id, std::string_view function);

    /// Takes back a closed call.
    void recycle(Call& call);

private:
    void add_shared(Call& call);
    Call* close_shared(std::string_view id, std::string_view function);
    bool is_shared(std::string_view id) const;

    std::deque<Call> storage_;
    std::vector<Call*> unused_;
    std::size_t count_ = 0;
    std::size_t bytes_ = 0;

    absl::flat_hash_map<std::string_view, Call*> by_unique_id_;
    // Calls that share their id with another, by id and function.
    std::map<std::tuple<std::string_view, std::string_view, std::uint64_t>, Call*> by_age_;
    std::map<std::tuple<std::string_view, std::string_view, const Thread*, std::uint64_t>, Call*>
        by_thread_;
};

} // namespace babelcall::ouroboros
