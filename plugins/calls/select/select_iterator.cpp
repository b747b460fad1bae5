#include "select/select_iterator.hpp"

#include <limits>

#include "events/event_writer.hpp"
#include "select/expanding_stage.hpp"

namespace babelcall::plugin {
namespace {

using Verdict = analysis::Verdict;

/// About 64 MiB of messages.
constexpr std::uint64_t greatest_weight = 65536;
constexpr std::chrono::seconds greatest_live_delay{2};
/// An event comes after the other messages at its position.
constexpr std::uint64_t event_serial = std::numeric_limits<std::uint64_t>::max();

} // namespace

SelectIterator::SelectIterator(const bt2::IteratorSetup& setup, const bt2::Filter& filter,
                               const analysis::Conditions& conditions,
                               const events::DecodingOptions& options)
    : Iterator{setup}, filter_{filter}, conditions_{conditions}, options_{options},
      input_{std::make_unique<ExpandingStage>(filter.open_input(*this), *this, options)},
      selector_{std::in_place, conditions, options}
{}

bool SelectIterator::seek_beginning()
{
    selector_.emplace(conditions_, options_);
    look_ahead_.reset();
    has_tried_look_ahead_ = false;
    rewriter_.forget_tasks();
    cuts_.reset();
    held_.clear();
    early_verdicts_.clear();
    held_weight_ = waiting_weight_ = 0;
    delayed_since_.reset();
    return input_.seek_beginning();
}

bt2::Flow SelectIterator::produce()
{
    if (held_weight_ > greatest_weight || held_.size() > 2 * greatest_weight) {
        reduce_held();
        return bt2::Flow::More;
    }
    bt2::Flow flow = bt2::Flow::End;
    try {
        flow = input_.read([this](bt2::Message message) { receive(message); });
    } catch (...) {
        finish();
        throw;
    }
    if (flow == bt2::Flow::End) {
        finish();
        for (const std::string& warning : selector_->warnings()) {
            filter_.log().warning("{}", warning);
        }
    } else if (flow == bt2::Flow::Idle) {
        stop_waiting_when_idle();
    }
    return flow;
}

void SelectIterator::receive(bt2::Message message)
{
    const analysis::Decision& decision = selector_->decide(message, input_);
    const bool keeps_settled = settle_all(decision);
    for (const analysis::KeptCut& cut : decision.cuts) {
        held_.emplace(
            Place{decision.position, serial_++},
            Held{bt2::Shared{message}, 0, false, std::make_unique<analysis::KeptCut>(cut)});
        release();
    }
    if (decision.ends_settled_call ? !keeps_settled : decision.verdict == Verdict::Drop) {
        return;
    }
    auto kept = rewriter_.apply(decision, message);
    const bool is_waiting = decision.verdict == Verdict::Wait;
    if (held_.empty() && !is_waiting) {
        send(std::move(kept));
        return;
    }
    held_.emplace_hint(held_.end(),
                       Place{decision.position, decision.weight > 0 ? event_serial : serial_++},
                       Held{std::move(kept), decision.weight, is_waiting});
    held_weight_ += decision.weight;
    waiting_weight_ += is_waiting ? decision.weight : 0;
}

bool SelectIterator::settle_all(const analysis::Decision& decision)
{
    bool is_kept = false;
    for (const auto& [entry, keep] : decision.settled) {
        const auto early = early_verdicts_.extract(entry);
        is_kept = early ? early.mapped() : keep;
        if (!early) {
            settle(entry, keep);
        }
    }
    return is_kept;
}

// A filter cannot add event classes to its input's trace, so cuts have one of their own.
void SelectIterator::send_cut(const analysis::KeptCut& cut, std::int64_t time)
{
    if (!cuts_) {
        events::declare_event<model::CallCut>(cuts_.emplace(*this, "cuts", "cuts"), {});
    }
    events::send_event(*cuts_, 0, time, cut.record(), {});
    cuts_->close_packet();
}

void SelectIterator::settle(std::uint64_t entry, bool keep)
{
    const auto held = held_.find({entry, event_serial});
    held->second.is_waiting = false;
    waiting_weight_ -= held->second.weight;
    if (!keep) {
        held_weight_ -= held->second.weight;
        held_.erase(held);
    }
    release();
}

void SelectIterator::settle_first_early(bool keep)
{
    const std::uint64_t entry = held_.begin()->first.first;
    early_verdicts_[entry] = keep;
    settle(entry, keep);
}

/// Afterwards, the first held message is a waiting entry.
void SelectIterator::release()
{
    for (auto first = held_.begin(); first != held_.end() && !first->second.is_waiting;
         first = held_.erase(first)) {
        held_weight_ -= first->second.weight;
        if (first->second.cut) {
            send_cut(*first->second.cut, first->second.message->event_time());
        } else {
            send(std::move(first->second.message));
        }
    }
    if (held_weight_ == waiting_weight_) {
        delayed_since_.reset();
    }
}

/// Too much is held, so the first waiting entry needs a verdict before its exit comes.
void SelectIterator::reduce_held()
{
    const bool is_far_from_exit = held_weight_ > greatest_weight;
    if (is_far_from_exit && !std::exchange(has_tried_look_ahead_, true)) {
        start_look_ahead();
    }
    if (look_ahead_ && is_far_from_exit) {
        if (const auto keep = look_ahead_->take_verdict(held_.begin()->first.first)) {
            return settle_first_early(*keep);
        }
        if (look_ahead_->advance()) {
            return;
        }
    }
    keep_undecided();
}

void SelectIterator::start_look_ahead()
{
    // A pipe can replay its start, but only to its first reading.
    if (input_.can_seek_beginning()) {
        if (bt2::Upstream second = input_.read_again(); second.can_seek_beginning()) {
            look_ahead_.emplace(std::move(second), conditions_, options_, greatest_weight);
        }
    }
}

void SelectIterator::keep_undecided()
{
    if (!std::exchange(has_warned_, true)) {
        filter_.log().warning("Some long calls are kept though they may not match: the input is "
                              "live or trimmed, so there is no looking ahead to their exits");
    }
    settle_first_early(true);
}

/// Someone who watches a live input must not wait for `main` to return.
void SelectIterator::stop_waiting_when_idle()
{
    if (held_weight_ == waiting_weight_) {
        return;
    }
    delayed_since_ = delayed_since_.value_or(Clock::now());
    if (Clock::now() - *delayed_since_ > greatest_live_delay) {
        while (held_weight_ > waiting_weight_) {
            keep_undecided();
        }
    }
}

void SelectIterator::finish()
{
    settle_all(selector_->finish());
    if (cuts_) {
        cuts_->end();
    }
}

} // namespace babelcall::plugin
