#include "formats/ouroboros/lanes.hpp"

#include <algorithm>

namespace babelcall::ouroboros {
namespace {

// An empty lane outlasts anything, and an exit not yet read comes after all that have been.
constexpr std::uint64_t empty_lane = no_record;
constexpr std::uint64_t unread_exit = no_record - 1;

std::uint64_t exit_of(const Call* innermost)
{
    return innermost ? std::min(innermost->exit, unread_exit) : empty_lane;
}

} // namespace

void Lanes::begin(Call& call)
{
    // Two calls whose exits are both unread are taken to nest, unless this thread is async.
    const std::uint64_t exit = std::min(call.exit, calls_cross_ ? unread_exit : unread_exit - 1);
    const Call* const latest = innermost_[current_];
    if (!latest || exit_of(latest) <= exit) {
        calls_cross_ |= latest && call.exit != no_record;
        // A call that outlives its caller may never end, as after `longjmp`. Another such call is
        // not its caller.
        current_ = first_outlasting(latest && call.exit == no_record ? unread_exit : exit);
    }
    call.lane = current_;
    call.outer = innermost_[current_];
    call.inner = nullptr;
    if (call.outer) {
        call.outer->inner = &call;
    }
    set_innermost(current_, &call);
}

void Lanes::end(Call& call)
{
    if (call.outer) {
        call.outer->inner = call.inner;
    }
    if (call.inner) {
        call.inner->outer = call.outer;
        calls_cross_ |= call.inner->exit != no_record;
    } else {
        set_innermost(call.lane, call.outer);
    }
    current_ = call.lane;
}

void Lanes::learn_exit(const Call& call)
{
    if (!call.inner) {
        set_innermost(call.lane, innermost_[call.lane]);
    }
}

std::uint32_t Lanes::first_outlasting(std::uint64_t exit)
{
    if (latest_exit_[1] <= exit) {
        const auto used = static_cast<std::uint32_t>(innermost_.size());
        innermost_.resize(std::size_t{2} * used);
        latest_exit_.assign(std::size_t{4} * used, empty_lane);
        for (std::uint32_t lane = 0; lane < used; ++lane) {
            set_innermost(lane, innermost_[lane]);
        }
    }
    std::size_t node = 1;
    while (node < innermost_.size()) {
        node = 2 * node + (latest_exit_[2 * node] > exit ? 0 : 1);
    }
    return static_cast<std::uint32_t>(node - innermost_.size());
}

void Lanes::set_innermost(std::uint32_t lane, Call* call)
{
    innermost_[lane] = call;
    std::size_t node = innermost_.size() + lane;
    latest_exit_[node] = exit_of(call);
    for (node /= 2; node > 0; node /= 2) {
        latest_exit_[node] = std::max(latest_exit_[2 * node], latest_exit_[2 * node + 1]);
    }
}

} // namespace babelcall::ouroboros
