#pragma once

#include <limits>
#include <memory>
#include <tuple>
#include <vector>

#include "analysis/active_threads.hpp"
#include "analysis/catalog.hpp"
#include "analysis/sampled_track.hpp"
#include "analysis/task_spans.hpp"

namespace babelcall::analysis {

/// Places samples on their threads' tracks, and joins those that follow one another.
class SampleSpans {
public:
    SampleSpans(Catalog& catalog, SpanHandler& handler)
        : catalog_{catalog}, handler_{handler}, tasks_{catalog, handler}
    {}

    /// `had_frames` tells a stack that was emptied by a filter from one that was never read.
    void add(const model::Stamp& stamp, const model::Sample& sample, bool had_frames);
    void add(const model::Stamp& stamp, const model::TaskStack& task)
    {
        tasks_.report(stamp, task);
    }
    void end_spans();

private:
    static constexpr std::int64_t earliest = std::numeric_limits<std::int64_t>::min();

    struct Lane {
        SampledTrack spans;
        /// Its latest sample, and where that ends.
        std::vector<Site> stack;
        std::int64_t end = earliest;
        /// Set if that sample's stack was its own frames alone.
        std::optional<std::uint64_t> stack_id;
        bool is_active = false;
        /// When the open spans were last seen, if nothing has been seen since.
        std::optional<std::int64_t> gap_begin;
    };

    /// Thread names need not be unique: the nth sample of a round goes to the nth lane.
    struct Namesakes {
        const Thread* thread = nullptr;
        std::vector<std::unique_ptr<Lane>> lanes;
        std::int64_t round = earliest;
        std::size_t seen_in_round = 0;
    };

    Lane& lane_of(const model::Stamp& stamp, const model::Sample& sample, bool has_length);
    bool retire(const Namesakes& namesakes);
    void end_spans(Lane& lane);
    void move_spans(Lane& lane, bool is_unread, std::int64_t begin, Sites drawn, bool has_changed);
    void end_absent_threads(const Process& process, std::int64_t time);
    /// Returns how many sites stay as they were.
    std::size_t replace_stack(Lane& lane, const model::Sample& sample, const TaskSpans::Task* task);

    Catalog& catalog_;
    SpanHandler& handler_;
    TaskSpans tasks_;

    ActiveThreads<std::tuple<std::uint32_t, std::int64_t, std::int64_t, std::string_view>,
                  Namesakes>
        threads_;
    /// A thread that comes back after being retired starts no earlier than this.
    std::int64_t retired_until_ = earliest;
    std::vector<std::int64_t> latest_by_origin_;
    std::vector<std::int64_t> latest_by_process_;
    /// By process: whether its latest round was moved up to the time of another process.
    std::vector<bool> was_round_delayed_;
    /// The lanes that may have open spans.
    std::vector<std::vector<Lane*>> active_by_process_;
    std::vector<Site> next_stack_;
};

} // namespace babelcall::analysis
