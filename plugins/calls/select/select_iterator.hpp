#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include "bt2/iterator.hpp"
#include "select/scout.hpp"

namespace babelcall::plugin {

/// Passes on what the judge keeps. To stay in time order, it holds whatever follows an entry that
/// waits for its exit.
class SelectIterator final : public bt2::Iterator {
public:
    SelectIterator(const bt2::IteratorSetup& setup, const bt2::Filter& filter,
                   const Criteria& criteria);

    bool can_seek_beginning() const override { return input_.can_seek_beginning(); }
    bool can_seek_forward() const override { return input_.can_seek_forward(); }

private:
    using Clock = std::chrono::steady_clock;
    /// A position, then a serial number for the messages that share it and are not events.
    using Place = std::pair<std::uint64_t, std::uint64_t>;

    struct Held {
        bt2::Shared<bt2::Message> message;
        std::uint64_t weight;
        bool is_waiting;
    };

    bt2::Flow produce() override;
    bool seek_beginning() override;

    void receive(bt2::Message message);
    void settle(std::uint64_t entry, bool keep);
    void settle_first_early(bool keep);
    void release();
    void relieve();
    void start_scout();
    void keep_unjudged();
    void give_up_when_idle();
    void finish();

    const bt2::Filter& filter_;
    const Criteria& criteria_;
    bt2::Upstream input_;
    std::optional<Judge> judge_;
    std::optional<Scout> scout_;
    bool has_tried_scout_ = false;

    absl::btree_map<Place, Held> held_;
    std::uint64_t held_weight_ = 0;
    std::uint64_t waiting_weight_ = 0;
    std::uint64_t serial_ = 0;
    /// Verdicts given before the exit came, by the position of the entry.
    absl::flat_hash_map<std::uint64_t, bool> early_verdicts_;
    std::optional<Clock::time_point> delayed_since_;
    bool has_warned_ = false;
};

} // namespace babelcall::plugin
