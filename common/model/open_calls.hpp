#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "base/hash_slot.hpp"
#include "base/pool.hpp"
#include "base/text_buffer.hpp"
#include "model/calls.hpp"

namespace babelcall::model {

/// What an entry and its exit have in common.
struct CallKey {
    /// Calls pair within one scope: a thread where exits name theirs, or else the whole input.
    const void* scope = nullptr;
    std::string_view id;
    std::string_view function;

    /// Whether this exit ends `innermost`, the latest open call of the only thread in its scope.
    /// That is usual, and knowing it saves entering the call in an OpenCalls.
    bool ends(const CallKey& innermost) const
    {
        if (!id.empty()) {
            return base::is_same_text(id, innermost.id) &&
                   base::is_same_text(function, innermost.function);
        }
        return innermost.id.empty() &&
               (function.empty() || base::is_same_text(function, innermost.function));
    }
};

/// Decides which exit ends which entry.
///
/// Ids repeat, since forked C and C++ processes draw the same ones. Among calls with its id, an
/// exit prefers one of its function, then the thread that has waited longest, then that thread's
/// innermost call. An exit without an id ends only a call of its own function.
template <typename Call>
class OpenCalls {
public:
    /// `number` is greater for each later entry. The key's text is copied.
    void open(const CallKey& key, const void* thread, std::uint64_t number, Call& call)
    {
        Entry& entry = entries_.take();
        entry.key = key;
        entry.text.hold(entry.key.id, entry.key.function);
        entry.thread = thread;
        entry.number = number;
        entry.call = &call;
        bytes_ += entry.text.size();

        Bin& bin = bin_of(key.id);
        if (bin.count++ == 0) {
            bin.only = &entry;
            return;
        }
        if (bin.only) {
            add_to_index(*std::exchange(bin.only, nullptr));
        }
        add_to_index(entry);
    }

    /// The call that an exit ends, which is then no longer open; or null for an orphan.
    Call* close(const CallKey& key)
    {
        Bin& bin = bin_of(key.id);
        Entry* const entry = bin.only && may_end(key, bin.only->key)
                                 ? std::exchange(bin.only, nullptr)
                                 : take_from_index(key);
        if (!entry) {
            return nullptr;
        }
        --bin.count;
        bytes_ -= entry->text.size();
        entry->text.clear();
        entries_.give_back(*entry);
        return entry->call;
    }

    std::size_t size() const { return entries_.in_use(); }
    /// Of ids and function names.
    std::size_t bytes() const { return bytes_; }

private:
    struct Entry {
        CallKey key;
        base::TextBuffer text;
        const void* thread = nullptr;
        std::uint64_t number = 0;
        Call* call = nullptr;
    };

    /// The open calls whose ids end alike. Most are alone, and then need no other index.
    struct Bin {
        Entry* only = nullptr;
        std::size_t count = 0;
    };

    using Order = std::tuple<const void*, std::string_view, std::string_view>;

    static Order order_of(const CallKey& key) { return {key.scope, key.id, key.function}; }

    static bool may_end(const CallKey& exit, const CallKey& entry)
    {
        return exit.scope == entry.scope && base::is_same_text(exit.id, entry.id) &&
               (!exit.id.empty() || exit.ends(entry));
    }

    Bin& bin_of(std::string_view id)
    {
        std::uint64_t ending = 0;
        base::for_each_word(id.substr(id.size() - std::min(id.size(), sizeof ending)),
                            [&](std::size_t, std::uint64_t word) { ending = ending << 8 ^ word; });
        return bins_[base::slot_of(ending, bin_bits)];
    }

    void add_to_index(Entry& entry)
    {
        const CallKey& key = entry.key;
        if (key.id.empty() || first_with_shared_id(key)) {
            add_shared(entry);
        } else if (const auto [place, is_new] =
                       by_unique_id_.try_emplace({key.scope, {key.id}}, &entry);
                   !is_new) {
            add_shared(*place->second);
            add_shared(entry);
            by_unique_id_.erase(place);
        }
    }

    void add_shared(Entry& entry)
    {
        by_age_[{order_of(entry.key), entry.number}] = &entry;
        by_thread_[{order_of(entry.key), entry.thread, entry.number}] = &entry;
    }

    Entry* first_with_shared_id(const CallKey& key) const
    {
        const auto first = by_age_.lower_bound({order_of({key.scope, key.id}), 0});
        return first != by_age_.end() && may_end(key, first->second->key) ? first->second : nullptr;
    }

    Entry* take_from_index(const CallKey& key)
    {
        if (const auto unique = by_unique_id_.extract({key.scope, {key.id}})) {
            return unique.mapped();
        }
        const auto alike = by_age_.lower_bound({order_of(key), 0});
        const Entry* const oldest = alike != by_age_.end() && alike->first.first == order_of(key)
                                        ? alike->second
                                        : first_with_shared_id(key);
        if (!oldest) {
            return nullptr;
        }
        const auto innermost =
            std::prev(by_thread_.upper_bound({order_of(oldest->key), oldest->thread, UINT64_MAX}));
        Entry* const entry = innermost->second;
        by_thread_.erase(innermost);
        by_age_.erase({order_of(entry->key), entry->number});
        return entry;
    }

    static constexpr unsigned bin_bits = 9;

    base::Pool<Entry> entries_;
    std::size_t bytes_ = 0;
    std::array<Bin, 1U << bin_bits> bins_;
    absl::flat_hash_map<std::pair<const void*, base::TextKey>, Entry*> by_unique_id_;
    // Calls that have no id, or share it with another.
    std::map<std::pair<Order, std::uint64_t>, Entry*> by_age_;
    std::map<std::tuple<Order, const void*, std::uint64_t>, Entry*> by_thread_;
};

} // namespace babelcall::model
