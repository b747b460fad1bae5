#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include "bt2/iterator.hpp"
#include "bt2/stream_writer.hpp"
#include "select/frame_rewriter.hpp"
#include "select/look_ahead.hpp"

namespace babelcall::plugin {

/// Passes on what the selector keeps. To stay in time order, it holds whatever follows an entry
/// that waits for its exit.
class SelectIterator final : public bt2::Iterator {
public:
    SelectIterator(const bt2::IteratorSetup& setup, const bt2::Filter& filter,
                   const analysis::Conditions& conditions, const events::DecodingOptions& options);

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
        /// If set, this is sent instead, at the time of the message.
        std::unique_ptr<analysis::KeptCut> cut;
    };

    bt2::Flow produce() override;
    bool seek_beginning() override;

    void receive(bt2::Message message);
    /// Returns the verdict that the last of the entries got.
    bool settle_all(const analysis::Decision& decision);
    void send_cut(const analysis::KeptCut& cut, std::int64_t time);
    void settle(std::uint64_t entry, bool keep);
    void settle_first_early(bool keep);
    void release();
    void reduce_held();
    void start_look_ahead();
    void keep_undecided();
    void stop_waiting_when_idle();
    void finish();

    const bt2::Filter& filter_;
    const analysis::Conditions& conditions_;
    const events::DecodingOptions& options_;
    bt2::Upstream input_;
    std::optional<MessageSelector> selector_;
    std::optional<LookAhead> look_ahead_;
    FrameRewriter rewriter_{*this};
    /// Made when the first is sent.
    std::optional<bt2::StreamWriter> cuts_;
    bool has_tried_look_ahead_ = false;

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
