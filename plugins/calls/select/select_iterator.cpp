#include "select/select_iterator.hpp"

#include <limits>

#include "bt2/error.hpp"
#include "bt2/event_copy.hpp"

namespace babelcall::plugin {
namespace {

using Verdict = Ruling::Verdict;

/// About 64 MiB of messages.
constexpr std::uint64_t greatest_weight = 65536;
constexpr std::chrono::seconds greatest_live_delay{2};
/// An event comes after the other messages at its position.
constexpr std::uint64_t event_serial = std::numeric_limits<std::uint64_t>::max();

} // namespace

SelectIterator::SelectIterator(const bt2::IteratorSetup& setup, const bt2::Filter& filter,
                               const Criteria& criteria)
    : Iterator{setup}, filter_{filter}, criteria_{criteria}, input_{filter.open_input(*this)},
      judge_{std::in_place, criteria}
{}

bool SelectIterator::seek_beginning()
{
    judge_.emplace(criteria_);
    scout_.reset();
    has_tried_scout_ = false;
    held_.clear();
    early_verdicts_.clear();
    held_weight_ = waiting_weight_ = 0;
    delayed_since_.reset();
    return input_.seek_beginning();
}

bt2::Flow SelectIterator::produce()
{
    if (held_weight_ > greatest_weight || held_.size() > 2 * greatest_weight) {
        relieve();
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
    } else if (flow == bt2::Flow::Idle) {
        give_up_when_idle();
    }
    return flow;
}

void SelectIterator::receive(bt2::Message message)
{
    Ruling ruling = judge_->rule(message);
    if (ruling.entry) {
        if (const auto early = early_verdicts_.extract(*ruling.entry)) {
            ruling.verdict = early.mapped() ? Verdict::Keep : Verdict::Drop;
        } else {
            settle(*ruling.entry, ruling.verdict == Verdict::Keep);
        }
    }
    if (ruling.verdict == Verdict::Drop) {
        return;
    }
    auto kept = ruling.verdict == Verdict::Shorten
                    ? bt2::copy_with_shorter_array(*this, message, "frames", *criteria_.max_depth)
                    : bt2::Shared{message};
    const bool is_waiting = ruling.verdict == Verdict::Wait;
    if (held_.empty() && !is_waiting) {
        send(std::move(kept));
        return;
    }
    held_.emplace_hint(held_.end(),
                       Place{ruling.position, ruling.weight > 0 ? event_serial : serial_++},
                       Held{std::move(kept), ruling.weight, is_waiting});
    held_weight_ += ruling.weight;
    waiting_weight_ += is_waiting ? ruling.weight : 0;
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
        send(std::move(first->second.message));
    }
    if (held_weight_ == waiting_weight_) {
        delayed_since_.reset();
    }
}

/// Too much is held, so the first waiting entry needs a verdict before its exit comes.
void SelectIterator::relieve()
{
    const bool is_far_from_exit = held_weight_ > greatest_weight;
    if (is_far_from_exit && !std::exchange(has_tried_scout_, true)) {
        start_scout();
    }
    if (scout_ && is_far_from_exit) {
        if (const auto keep = scout_->take_verdict(held_.begin()->first.first)) {
            return settle_first_early(*keep);
        }
        if (scout_->advance()) {
            return;
        }
    }
    keep_unjudged();
}

void SelectIterator::start_scout()
{
    try {
        if (input_.can_seek_beginning()) {
            scout_.emplace(filter_.open_input(*this), criteria_, greatest_weight);
        }
    } catch (const bt2::LibraryError&) {
        // The input cannot be read twice after all.
    }
}

void SelectIterator::keep_unjudged()
{
    if (!std::exchange(has_warned_, true)) {
        filter_.log().warning("Some long calls are kept though they may not match: the input is "
                              "live or trimmed, so there is no looking ahead to their exits");
    }
    settle_first_early(true);
}

/// Someone who watches a live input must not wait for `main` to return.
void SelectIterator::give_up_when_idle()
{
    if (held_weight_ == waiting_weight_) {
        return;
    }
    delayed_since_ = delayed_since_.value_or(Clock::now());
    if (Clock::now() - *delayed_since_ > greatest_live_delay) {
        while (held_weight_ > waiting_weight_) {
            keep_unjudged();
        }
    }
}

void SelectIterator::finish()
{
    while (!held_.empty()) {
        const std::uint64_t entry = held_.begin()->first.first;
        settle(entry, judge_->keeps_unfinished(entry));
    }
}

} // namespace babelcall::plugin
