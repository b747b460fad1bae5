#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "analysis/display_names.hpp"

namespace babelcall::test {

/// Throws std::logic_error when a promise of analysis::SpanHandler is broken. It expects each
/// call's `args` to be unique, and each exit's value to be its id.
class SpanChecker final : public analysis::SpanHandler {
public:
    /// To be called after `finish`.
    void check_ends() const
    {
        for (const auto& [track, state] : tracks_) {
            check(state.open.empty(), "a span was left open");
        }
        check(paired_ + unfinished_ == calls_.size(), "a call neither ended nor was reported");
    }

    /// Likewise, with what the builder was given.
    void check_totals(std::size_t entries, std::size_t exits, std::size_t samples) const
    {
        check(calls_.size() == entries, "an entry made no span");
        check(paired_ + orphans_ == exits, "an exit vanished");
        check(samples_ == samples, "a sample vanished");
    }

private:
    enum class Stage : std::uint8_t { Open, Cut, Unfinished, Settled };

    struct TrackState {
        std::vector<analysis::Span> open;
        std::int64_t time = std::numeric_limits<std::int64_t>::min();
        std::vector<analysis::Site> stack;
        std::int64_t sampled_until = std::numeric_limits<std::int64_t>::min();
    };

    static void check(bool holds, const char* failure)
    {
        if (!holds) {
            throw std::logic_error{failure};
        }
    }

    TrackState& advance(const analysis::Track& track, std::int64_t time)
    {
        TrackState& state = tracks_[&track];
        check(time >= state.time, "time went back on a track");
        check(!label_of(track).empty(), "a track has no name");
        state.time = time;
        return state;
    }

    Stage& stage_of(const analysis::Span& span) { return calls_.at(std::string{span.args}); }

    void on_begin(const analysis::Span& span) override
    {
        TrackState& track = advance(*span.track, span.begin);
        check(span.depth == track.open.size(), "a span has the wrong depth");
        if (span.is_resumed) {
            check(stage_of(span) == Stage::Cut, "a call resumed without being cut");
        } else if (span.is_call()) {
            check(calls_.emplace(span.args, Stage::Open).second, "a call began twice");
            check(span.caller ? !track.open.empty() && span.caller->args == track.open.back().args
                              : track.open.empty(),
                  "a call has the wrong caller");
        }
        track.open.push_back(span);
    }

    void on_end(const analysis::Span& span, const analysis::SpanEnd& end) override
    {
        TrackState& track = advance(*span.track, end.time);
        check(!track.open.empty(), "a span ended on an empty track");
        const analysis::Span& begun = track.open.back();
        check(begun.function == span.function && begun.begin == span.begin &&
                  begun.depth == span.depth && begun.args == span.args,
              "a span ended that is not the innermost");
        track.open.pop_back();
        check(end.self_ns <= end.duration_ns, "own time exceeds the duration");
        check(span.is_call() == (end.outcome != analysis::SpanOutcome::Sampled), "wrong outcome");
        if (end.is_exit()) {
            check(end.value == span.call_id, "one call's exit ended another");
            stage_of(span) = Stage::Settled;
            ++paired_;
        } else if (span.is_call()) {
            stage_of(span) =
                end.outcome == analysis::SpanOutcome::Cut ? Stage::Cut : Stage::Unfinished;
        }
    }

    void on_orphan_exit(const model::Stamp&, const analysis::Track*,
                        const model::CallExit&) override
    {
        ++orphans_;
    }

    void on_unfinished(const analysis::Span& span, const analysis::UnfinishedCall&) override
    {
        Stage& stage = stage_of(span);
        check(stage == Stage::Cut || stage == Stage::Unfinished, "an ended call is in flight");
        stage = Stage::Settled;
        ++unfinished_;
        std::uint32_t callers = 0;
        for (const analysis::Span* caller = span.caller; caller; caller = caller->caller) {
            check(++callers <= span.depth && caller->depth == span.depth - callers,
                  "a call's callers are corrupt");
        }
        check(callers == span.depth, "a call lost its callers");
    }

    void on_sample(const analysis::PlacedSample& sample) override
    {
        ++samples_;
        TrackState& track = tracks_[&sample.track];
        check(track.sampled_until <= sample.begin && sample.begin <= sample.end, "samples overlap");
        track.sampled_until = sample.end;
        check(sample.stack.empty() || track.open.size() == sample.stack.size(),
              "the open spans are not the sample's");
        check(sample.unchanged <= std::min(track.stack.size(), sample.stack.size()),
              "more sites are unchanged than there are");
        for (std::size_t i = 0; i < sample.stack.size(); ++i) {
            check(track.open[i].function == sample.stack[i].function, "a span has the wrong frame");
            check(i >= sample.unchanged || track.stack[i] == sample.stack[i], "a site changed");
        }
        track.stack.assign(sample.stack.begin(), sample.stack.end());
    }

    std::map<const analysis::Track*, TrackState> tracks_;
    std::map<std::string, Stage> calls_;
    std::size_t paired_ = 0;
    std::size_t orphans_ = 0;
    std::size_t unfinished_ = 0;
    std::size_t samples_ = 0;
};

} // namespace babelcall::test
