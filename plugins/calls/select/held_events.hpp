#pragma once

#include <memory>
#include <string>
#include <variant>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include "select/frame_rewriter.hpp"
#include "select/made_streams.hpp"
#include "select/message_chooser.hpp"

namespace babelcall::plugin {

/// Sends what a filter keeps. To stay in time order, it holds whatever follows an undecided entry.
class HeldEvents final : public MessageChooser::Output {
public:
    /// Both are only remembered here.
    HeldEvents(bt2::Iterator& output, MadeStreams& streams)
        : output_{output}, streams_{streams}, rewriter_{output}
    {}

    void add(bt2::Message message, const EventChooser::Fate& fate) override;
    void add(const model::Stamp& stamp, const NamedEvent& event, Undecided call) override;
    void add(const model::Stamp& stamp, const model::CallCut& cut) override;
    bool settle(std::uint64_t call, bool keep) override;

    /// Sends up to `most` of those that no longer wait. Returns whether there were any.
    bool release(std::size_t most);
    /// Roughly the kibibytes of all that is held.
    std::uint64_t weight() const { return weight_; }
    /// Whether anything that is kept for sure has to wait.
    bool delays_any() const { return held_.size() > undecided_.size(); }
    /// The call that holds up all the rest. Something must be held, and `release` done.
    std::uint64_t first_undecided() const { return held_.begin()->second.call.value_or(0); }
    /// Decides on that call ahead of its verdict.
    void settle_first(bool keep);

private:
    /// An event that is yet to be made.
    struct Unmade {
        const model::Origin& origin;
        std::int64_t time;
        std::variant<NamedEvent, model::CallCut> event;
        /// What the event's views refer to.
        std::string text;
    };

    struct Held {
        /// One of these two.
        bt2::Shared<bt2::Message> message;
        std::unique_ptr<Unmade> unmade;
        std::uint64_t weight;
        Undecided call;
    };

    void hold(Held held);
    void send(bt2::Shared<bt2::Message> message);

    bt2::Iterator& output_;
    MadeStreams& streams_;
    FrameRewriter rewriter_;
    /// By a serial number.
    absl::btree_map<std::uint64_t, Held> held_;
    std::uint64_t serial_ = 0;
    std::uint64_t weight_ = 0;
    // Both by the call's number.
    absl::flat_hash_map<std::uint64_t, std::uint64_t> undecided_;
    absl::flat_hash_map<std::uint64_t, bool> early_verdicts_;
};

} // namespace babelcall::plugin
