#include "ouroboros/open_calls.hpp"

#include <stdexcept>

#include "ouroboros/limits.hpp"

namespace babelcall::ouroboros {

void OpenCalls::open(const CallEntry& entry, Call& call)
{
    const std::string_view id = entry.call_id;
    if (pool_.in_use() == limits::open_calls || bytes_ > limits::open_call_bytes) {
        throw std::length_error{"too many open calls"};
    }
    Named& named = pool_.take();
    named.id = id;
    named.function = entry.function;
    named.call = &call;
    named.bytes = id.size() + entry.function.size() + entry.thread.size();
    bytes_ += named.bytes;

    if (!by_age_.empty() && is_shared(id)) {
        add_shared(named);
    } else if (const auto [place, is_new] = by_unique_id_.try_emplace(named.id, &named); !is_new) {
        add_shared(*place->second);
        add_shared(named);
        by_unique_id_.erase(place);
    }
}

Call* OpenCalls::close(std::string_view id, std::string_view function)
{
    Named* named = nullptr;
    if (const auto found = by_unique_id_.find(id); found != by_unique_id_.end()) {
        named = found->second;
        by_unique_id_.erase(found);
    } else if (is_shared(id)) {
        named = &take_shared(id, function);
    } else {
        return nullptr;
    }
    bytes_ -= named->bytes;
    // Strings keep their storage for the next call, unless it is unusually large.
    constexpr std::size_t usual_bytes = 512;
    if (named->id.capacity() + named->function.capacity() > usual_bytes) {
        std::string{}.swap(named->id);
        std::string{}.swap(named->function);
    }
    pool_.give_back(*named);
    return named->call;
}

bool OpenCalls::is_shared(std::string_view id) const
{
    const auto first = by_age_.lower_bound({id, {}, 0});
    return first != by_age_.end() && first->second->id == id;
}

void OpenCalls::add_shared(Named& named)
{
    by_age_[{named.id, named.function, named.call->entry}] = &named;
    by_thread_[{named.id, named.function, named.call->thread, named.call->entry}] = &named;
}

OpenCalls::Named& OpenCalls::take_shared(std::string_view id, std::string_view function)
{
    auto oldest = by_age_.lower_bound({id, function, 0});
    if (oldest == by_age_.end() || oldest->second->id != id ||
        oldest->second->function != function) {
        oldest = by_age_.lower_bound({id, {}, 0});
    }
    const Named& first = *oldest->second;
    const auto innermost =
        std::prev(by_thread_.upper_bound({id, first.function, first.call->thread, no_record}));
    Named& named = *innermost->second;
    by_thread_.erase(innermost);
    by_age_.erase({id, named.function, named.call->entry});
    return named;
}

} // namespace babelcall::ouroboros
