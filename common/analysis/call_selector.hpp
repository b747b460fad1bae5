#pragma once

#include <vector>

#include "analysis/catalog.hpp"
#include "analysis/conditions.hpp"

namespace babelcall::analysis {

/// Receives the calls that a CallSelector keeps or may yet keep. Their spans are as they were, with
/// dropped calls among their callers. A resumed span has only its end.
class ChosenCalls : public TrackHandler {
public:
    /// In place of `on_begin`, for a call whose fate depends on how it ends.
    virtual void on_undecided(const Span& span) = 0;
    /// Its fate, before its exit or `on_unfinished`. Returns whether it is kept, since a receiver
    /// that could not wait has had to decide for itself.
    virtual bool on_verdict(const Span& span, bool keep) = 0;

protected:
    ~ChosenCalls() = default;
};

/// Applies conditions to calls.
class CallSelector final : public TrackHandler {
public:
    /// The spans are those of `catalog`. All three are only remembered here.
    CallSelector(Catalog& catalog, ConditionTester& tester, ChosenCalls& next)
        : catalog_{catalog}, tester_{tester}, next_{next}
    {}

    /// Whether the function, seen outside any call, is wanted.
    bool wants_alone(std::string_view function);

    void on_begin(const Span& span) override;
    void on_end(const Span& span, const SpanEnd& end) override;
    void on_orphan_exit(const model::Stamp& stamp, const Track* track,
                        const model::CallExit& exit) override;
    void on_unfinished(const Span& span, const UnfinishedCall& unfinished) override;
    void on_calls_cross(const Track& track) override { next_.on_calls_cross(track); }
    void on_instant_event(const Track& track, std::int64_t time,
                          const model::InstantEvent& mark) override;
    void on_track_idle(const Track& track) override { next_.on_track_idle(track); }

private:
    enum class Fate : std::uint8_t { Kept, Dropped, Undecided };

    struct Standing {
        /// Of itself and its callers, how many are in the subtree and not hidden.
        std::uint32_t depth = 0;
        /// `IsIgnored` and `StartsSubtree`, if it or a caller has them.
        std::uint8_t inherited = 0;
        Fate fate = Fate::Dropped;
        bool has_wanted_text = false;
    };

    bool wants_ending(Conditions::Outcome outcome, std::optional<std::uint64_t> duration_ns,
                      bool has_wanted_text);
    /// Returns whether the call is kept.
    bool decide(const Span& span, bool has_wanted_ending);

    Catalog& catalog_;
    ConditionTester& tester_;
    ChosenCalls& next_;
    /// By the span's slot.
    std::vector<Standing> calls_;
};

} // namespace babelcall::analysis
