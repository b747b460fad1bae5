#pragma once

#include <vector>

#include "analysis/catalog.hpp"
#include "analysis/span_pool.hpp"

namespace babelcall::analysis {

/// Makes the spans that a selection's calls would have had by themselves: each under its nearest
/// kept caller, and with the time of dropped callees as its own. They have a catalog of their own,
/// so that no output names what was dropped.
///
/// The tracks, functions and spans that it takes are those from before the selection.
class KeptSpans {
public:
    KeptSpans(Catalog& catalog, TrackHandler& handler) : catalog_{catalog}, handler_{handler} {}

    /// What a call's begin needs beside its text. `track` and `function` are indexes.
    struct Begin {
        std::uint32_t track;
        std::uint32_t function;
        std::int64_t time;
        std::uint64_t number;
        const model::SourceLocation* called_at;
    };

    /// Remembers what the indexes stand for, and adds nothing to the catalog yet.
    Begin note(const Span& span)
    {
        base::grown_to(tracks_, span.track->index).given = span.track;
        base::grown_to(functions_, span.function->index).given = span.function;
        return {span.track->index, span.function->index, span.begin, span.number, span.called_at};
    }
    /// `details` has the call's text and cpu, or is null if there are none.
    void begin(const Begin& noted, const Span* details);
    /// Ends the innermost call of the track with this index. It has returned with no value, and has
    /// no duration but its times.
    void end_plainly(std::uint32_t track, std::int64_t time);
    /// Does nothing if the call with this number was not kept after all.
    void end(const Track& track, std::uint64_t number, SpanEnd end);
    void resume(const Track& track, std::uint64_t number, std::int64_t begin, SpanEnd end);
    void leave_unfinished(std::uint64_t number, const UnfinishedCall& unfinished);
    void orphan_exit(const model::Stamp& stamp, const Track* track, const model::CallExit& exit);
    void mark(const Track& track, std::int64_t time, const model::InstantEvent& mark);
    void note_crossing(const Track& track);
    void retire(const Track& track);

private:
    struct Call : PooledSpan<Call> {};

    struct KeptTrack {
        const Track* given = nullptr;
        const Track* track = nullptr;
        Thread* thread = nullptr;
        Call* innermost = nullptr;
    };

    struct KeptFunction {
        const Function* given = nullptr;
        const Function* function = nullptr;
    };

    KeptTrack& kept(KeptTrack& track);
    KeptTrack& kept(const Track& given);
    void pop(KeptTrack& track, SpanEnd& end);

    Catalog& catalog_;
    TrackHandler& handler_;
    SpanPool<Call> calls_;
    // Both by the index from before the selection.
    std::vector<KeptTrack> tracks_;
    std::vector<KeptFunction> functions_;
    /// By number: the calls that have left their track without an exit.
    absl::flat_hash_map<std::uint64_t, Call*> without_exit_;
};

} // namespace babelcall::analysis
