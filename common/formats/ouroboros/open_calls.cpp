#include "formats/ouroboros/open_calls.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/hash_slot.hpp"
#include "base/short_text.hpp"
#include "formats/ouroboros/limits.hpp"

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
    named.text.hold(named.id, named.function);
    named.call = &call;
    named.bytes = id.size() + entry.function.size() + entry.thread.size();
    bytes_ += named.bytes;

    Bin& bin = bin_of(id);
    if (bin.count++ == 0) {
        bin.only = &named;
        return;
    }
    if (bin.only) {
        add_to_index(*std::exchange(bin.only, nullptr));
    }
    add_to_index(named);
}

Call* OpenCalls::close(std::string_view id, std::string_view function)
{
    Bin& bin = bin_of(id);
    Named* const named = bin.only && base::is_same_text(bin.only->id, id)
                             ? std::exchange(bin.only, nullptr)
                             : take_from_index(id, function);
    if (!named) {
        return nullptr;
    }
    --bin.count;
    bytes_ -= named->bytes;
    named->text.clear();
    pool_.give_back(*named);
    return named->call;
}

OpenCalls::Bin& OpenCalls::bin_of(std::string_view id)
{
    std::uint64_t ending = 0;
    base::for_each_word(id.substr(id.size() - std::min(id.size(), sizeof ending)),
                        [&](std::size_t, std::uint64_t word) { ending = ending << 8 ^ word; });
    return bins_[base::slot_of(ending, bin_bits)];
}

void OpenCalls::add_to_index(Named& named)
{
    if (!by_age_.empty() && is_shared(named.id)) {
        add_shared(named);
    } else if (const auto [place, is_new] = by_unique_id_.try_emplace({named.id}, &named);
               !is_new) {
        add_shared(*place->second);
        add_shared(named);
        by_unique_id_.erase(place);
    }
}

OpenCalls::Named* OpenCalls::take_from_index(std::string_view id, std::string_view function)
{
    if (const auto found = by_unique_id_.find({id}); found != by_unique_id_.end()) {
        return by_unique_id_.extract(found).mapped();
    }
    return is_shared(id) ? &take_shared(id, function) : nullptr;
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
