#include "symbols/address_space.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace babelcall::symbols {

using Kind = MapChange::Kind;

bool AddressSpace::apply(const MapChange& change)
{
    while (!ahead_.empty() && ahead_.front().time < change.time) {
        ahead_.pop_front();
    }
    if (!ahead_.empty() && ahead_.front().kind == change.kind &&
        ahead_.front().mapping.start == change.mapping.start) {
        ahead_.pop_front();
    }
    const auto known = present_.find(change.mapping.start);
    switch (change.kind) {
    case Kind::ListStart: {
        // One thread of LTTng's makes all the lists of a program, and `exec` replaces it. Unlike
        // the addresses, that also shows a program that runs itself again without ASLR.
        const bool is_new = listing_thread_.value_or(change.thread) != change.thread;
        listing_thread_ = change.thread;
        if (is_new) {
            present_.clear();
        }
        has_same_program_ = true;
        for (auto& [start, present] : present_) {
            present.is_in_list = false;
            has_same_program_ &= present.mapping.is_library();
        }
        return is_new;
    }
    case Kind::Listed:
        has_same_program_ |= known != present_.end() && !change.mapping.is_library() &&
                             known->second.mapping.path == change.mapping.path;
        [[fallthrough]];
    case Kind::Loaded:
        add(change.mapping);
        break;
    case Kind::ListEnd:
        listing_thread_ = change.thread;
        return end_list();
    case Kind::BuildId:
        if (known != present_.end()) {
            known->second.mapping.build_id = change.mapping.build_id;
        }
        break;
    case Kind::Unloaded:
        present_.erase(change.mapping.start);
        break;
    case Kind::Closed:
        if (known != present_.end()) {
            known->second.is_closed = true;
        }
        break;
    }
    return false;
}

void AddressSpace::add(const Mapping& mapping)
{
    Present added{mapping};
    auto other = present_.lower_bound(mapping.start);
    if (other != present_.begin() && std::prev(other)->second.mapping.holds(mapping.start)) {
        --other;
    }
    for (;
         other != present_.end() && (other->first <= mapping.start || mapping.holds(other->first));
         other = present_.erase(other)) {
        // A mapping is often described again, and calls may come before its build id does.
        const Mapping& old = other->second.mapping;
        if (old.start == mapping.start && old.size == mapping.size && old.path == mapping.path &&
            mapping.build_id.empty()) {
            added.mapping.build_id = old.build_id;
        }
    }
    present_.emplace(mapping.start, std::move(added));
}

bool AddressSpace::end_list()
{
    std::erase_if(present_, [](const auto& each) { return !each.second.is_in_list; });
    return !std::exchange(has_same_program_, true);
}

void AddressSpace::foresee(const MapChange& change)
{
    if (change.kind == Kind::BuildId) {
        const auto owner = std::find_if(ahead_.rbegin(), ahead_.rend(), [&](const MapChange& each) {
            return each.mapping.start == change.mapping.start;
        });
        if (owner != ahead_.rend()) {
            owner->mapping.build_id = change.mapping.build_id;
            owner->awaits_build_id = false;
        }
    } else if (change.kind != Kind::ListStart && change.kind != Kind::ListEnd) {
        ahead_.push_back(change);
    }
}

AddressSpace::Answer AddressSpace::find(std::uint64_t address) const
{
    const auto after = present_.upper_bound(address);
    if (after == present_.begin() || !std::prev(after)->second.mapping.holds(address)) {
        return find_ahead(address);
    }
    const Present& present = std::prev(after)->second;
    if (!present.is_closed) {
        return {&present.mapping, true};
    }
    // This may be one of its destructors, or a constructor of the next library in its place.
    const Answer next = find_ahead(address);
    const bool is_doubtful = next.mapping && (next.mapping->path != present.mapping.path ||
                                              next.mapping->start != present.mapping.start);
    return {is_doubtful ? nullptr : &present.mapping, next.is_final};
}

AddressSpace::Answer AddressSpace::find_ahead(std::uint64_t address) const
{
    // The nearest object below the address that goes though it was never seen to come. The address
    // may be that object's.
    std::optional<std::uint64_t> unknown_start;
    std::vector<std::uint64_t> loaded;
    for (const MapChange& change : ahead_) {
        const Mapping& mapping = change.mapping;
        if (change.kind == Kind::Unloaded || change.kind == Kind::Closed) {
            if (mapping.start <= address && !present_.contains(mapping.start) &&
                std::ranges::find(loaded, mapping.start) == loaded.end()) {
                unknown_start = std::max(unknown_start.value_or(0), mapping.start);
            }
        } else if (!mapping.holds(address)) {
            if (std::ranges::find(loaded, mapping.start) == loaded.end()) {
                loaded.push_back(mapping.start);
            }
        } else if (unknown_start &&
                   (change.kind == Kind::Loaded || mapping.holds(*unknown_start))) {
            return {nullptr, true};
        } else {
            return {&mapping, !change.awaits_build_id, true};
        }
    }
    return {nullptr, false};
}

} // namespace babelcall::symbols
