#include "select/select_iterator.hpp"

namespace babelcall::plugin {
namespace {

/// About 64 MiB of messages.
constexpr std::uint64_t greatest_weight = 65536;

} // namespace

SelectIterator::SelectIterator(const bt2::IteratorSetup& setup, const bt2::Filter& filter,
                               std::shared_ptr<const analysis::Conditions> conditions,
                               const events::DecodingOptions& options)
    : Iterator{setup}, filter_{filter}, conditions_{std::move(conditions)}, options_{options},
      input_{filter.open_input(*this)}, pass_{std::make_unique<Pass>(*this)}
{}

bool SelectIterator::seek_beginning()
{
    pass_ = std::make_unique<Pass>(*this);
    return input_.seek_beginning();
}

bt2::Flow SelectIterator::produce()
{
    if (downstream().applies_conditions) {
        return input_.read([this](bt2::Message message) {
            send(bt2::Shared{message});
            return true;
        });
    }
    // A few at a time, so that Babeltrace reuses their messages while those are in the cache.
    if (constexpr std::size_t most_released = 64; pass_->held.release(most_released)) {
        return bt2::Flow::More;
    }
    if (pass_->held.weight() > greatest_weight) {
        reduce_held();
        return bt2::Flow::More;
    }
    bt2::Flow flow = bt2::Flow::End;
    try {
        // The calls of batches that have been read may be millions, so Ctrl-C does not await them.
        if (!must_stop() || !pass_->chooser.decoder().has_batches()) {
            flow = pass_->chooser.read(input_);
        }
    } catch (...) {
        finish();
        throw;
    }
    if (flow == bt2::Flow::End) {
        finish();
        for (const std::string& warning : pass_->chooser.warnings()) {
            filter_.log().warning("{}", warning);
        }
    } else if (flow == bt2::Flow::Idle) {
        stop_waiting_when_idle();
        pass_->streams.close_packets();
    }
    if (!pass_->held.delays_any()) {
        pass_->delayed_since.reset();
    }
    return flow;
}

/// Too much is held, so the first undecided call needs a verdict before its exit comes.
void SelectIterator::reduce_held()
{
    Pass& pass = *pass_;
    // A pipe can replay its start, but only to its first reading.
    if (!std::exchange(pass.has_tried_look_ahead, true) && input_.can_seek_beginning()) {
        if (bt2::Upstream second = input_.read_again(); second.can_seek_beginning()) {
            // Two readings may differ a little in their packets.
            pass.look_ahead.emplace(std::move(second), conditions_, options_, greatest_weight / 2);
        }
    }
    if (pass.look_ahead && !must_stop()) {
        if (const auto keep = pass.look_ahead->take_verdict(pass.held.first_undecided())) {
            return pass.held.settle_first(*keep);
        }
        if (pass.look_ahead->advance()) {
            return;
        }
    }
    keep_undecided();
}

void SelectIterator::keep_undecided()
{
    if (!must_stop() && !std::exchange(has_warned_, true)) {
        filter_.log().warning("{}", analysis::kept_undecided);
    }
    pass_->held.settle_first(true);
}

void SelectIterator::stop_waiting_when_idle()
{
    Pass& pass = *pass_;
    pass.held.release(SIZE_MAX);
    const Clock::time_point since = pass.delayed_since.value_or(Clock::now());
    pass.delayed_since = since;
    while (pass.held.delays_any() && Clock::now() - since > analysis::greatest_live_delay) {
        keep_undecided();
        pass.held.release(SIZE_MAX);
    }
}

void SelectIterator::finish()
{
    pass_->chooser.finish();
    pass_->held.release(SIZE_MAX);
    pass_->streams.end();
}

} // namespace babelcall::plugin
