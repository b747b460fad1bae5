#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "analysis/call_selector.hpp"
#include "analysis/kept_spans.hpp"
#include "base/digits.hpp"
#include "io/spill_queue.hpp"

namespace babelcall::analysis {

/// Takes a selection's calls to a view, in their order. A call's begin cannot go out before its
/// verdict, so all that follows an undecided one is held, in about 15 bytes a call.
///
/// Most undecided calls are dropped with nothing kept inside them. So a begin enters the queue only
/// when something that is kept has to follow it.
class HeldSpans final : public ChosenCalls {
public:
    /// The view's spans are made with `catalog`. Both are only remembered here.
    HeldSpans(Catalog& catalog, TrackHandler& view) : kept_{catalog, view} {}

    /// The input is quiet: see `greatest_live_delay`.
    void on_quiet();
    bool has_kept_undecided() const { return has_kept_undecided_; }

    void on_undecided(const Span& span) override;
    bool on_verdict(const Span& span, bool keep) override;
    void on_begin(const Span& span) override;
    void on_end(const Span& span, const SpanEnd& end) override;
    void on_orphan_exit(const model::Stamp& stamp, const Track* track,
                        const model::CallExit& exit) override;
    void on_unfinished(const Span& span, const UnfinishedCall& unfinished) override;
    void on_calls_cross(const Track& track) override { kept_.note_crossing(track); }
    void on_instant_event(const Track& track, std::int64_t time,
                          const model::InstantEvent& mark) override;
    void on_track_idle(const Track& track) override;

private:
    /// The first byte of each item in the queue.
    enum class Step : char {
        UndecidedBegin,
        Begin,
        DroppedBegin,
        PlainExit,
        End,
        Unfinished,
        OrphanExit,
        Mark,
        Idle,
    };

    static constexpr std::uint64_t not_queued = UINT64_MAX;

    struct Undecided {
        /// Of its begin in the queue.
        std::uint64_t position = not_queued;
        /// Its place in `unqueued_`, until then.
        std::size_t place = 0;
    };

    /// Times and numbers are stored as differences from the item before.
    struct Previous {
        std::uint64_t time = 0;
        std::uint64_t number = 0;
        std::uint64_t called_at = 0;
    };

    /// Returns whether the next step must be queued, having queued the begins that precede it.
    bool must_hold();
    void queue_begin(const Span& span, Step step);
    template <typename Fields, typename... Texts>
    void queue(Step step, const Fields& fields, Texts... texts);
    void forget_unqueued(std::size_t place);
    void release(bool keeps_undecided = false);
    void release_begin(base::Scanner& scanner, bool keep);
    void release_other(Step step, base::Scanner& scanner);

    KeptSpans kept_;
    io::SpillQueue queue_;
    Previous queued_;
    Previous released_;
    /// The undecided calls whose begins are not in the queue, in order. Decided ones leave a null.
    std::vector<const Span*> unqueued_;
    std::size_t gaps_ = 0;
    /// By the span's slot.
    std::vector<Undecided> undecided_;
    /// Those of each begin that is released.
    Span details_;

    std::optional<std::chrono::steady_clock::time_point> delayed_since_;
    bool has_kept_undecided_ = false;
};

} // namespace babelcall::analysis
