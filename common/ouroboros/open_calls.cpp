#include "ouroboros/open_calls.hpp"

#include <stdexcept>

#include "ouroboros/limits.hpp"
#include "ouroboros/thread.hpp"

namespace babelcall::ouroboros {
namespace {

std::size_t bytes_of(const Call& call)
{
    return call.id.size() + call.function.size() + call.thread->token.size();
}

} // namespace

Call& OpenCalls::open(std::string_view id, std::string_view function, Thread& thread,
                      std::uint64_t entry)
{
    if (count_ == limits::open_calls || bytes_ > limits::open_call_bytes) {
        throw std::length_error{"too many open calls"};
    }
    if (unused_.empty()) {
        unused_.push_back(&storage_.emplace_back());
    }
    Call& call = *unused_.back();
    unused_.pop_back();
    call.id = id;
    call.function = function;
    call.thread = &thread;
    call.entry = entry;
    call.exit = no_record;
    call.has_begun = false;
    ++count_;
    bytes_ += bytes_of(call);

    if (!by_age_.empty() && is_shared(id)) {
        add_shared(call);
    } else if (const auto [place, is_new] = by_unique_id_.try_emplace(call.id, &call); !is_new) {
        add_shared(*place->second);
        add_shared(call);
        by_unique_id_.erase(place);
    }
    return call;
}

Call* OpenCalls::close(std::string_view id, std::string_view function)
{
    Call* call = nullptr;
    if (const auto found = by_unique_id_.find(id); found != by_unique_id_.end()) {
        call = found->second;
        by_unique_id_.erase(found);
    } else if (is_shared(id)) {
        call = close_shared(id, function);
    } else {
        return nullptr;
    }
    --count_;
    bytes_ -= bytes_of(*call);
    return call;
}

void OpenCalls::recycle(Call& call)
{
    // Strings keep their storage for the next call, unless it is unusually large.
    constexpr std::size_t usual_bytes = 512;
    if (call.id.capacity() + call.function.capacity() > usual_bytes) {
        std::string{}.swap(call.id);
        std::string{}.swap(call.function);
    }
    unused_.push_back(&call);
}

bool OpenCalls::is_shared(std::string_view id) const
{
    const auto first = by_age_.lower_bound({id, {}, 0});
    return first != by_age_.end() && first->second->id == id;
}

void OpenCalls::add_shared(Call& call)
{
    by_age_[{call.id, call.function, call.entry}] = &call;
    by_thread_[{call.id, call.function, call.thread, call.entry}] = &call;
}

Call* OpenCalls::close_shared(std::string_view id, std::string_view function)
{
    auto oldest = by_age_.lower_bound({id, function, 0});
    if (oldest == by_age_.end() || oldest->second->id != id ||
        oldest->second->function != function) {
        oldest = by_age_.lower_bound({id, {}, 0});
    }
    const Call& first = *oldest->second;
    const auto innermost =
        std::prev(by_thread_.upper_bound({id, first.function, first.thread, no_record}));
    Call* const call = innermost->second;
    by_thread_.erase(innermost);
    by_age_.erase({id, call->function, call->entry});
    return call;
}

} // namespace babelcall::ouroboros
