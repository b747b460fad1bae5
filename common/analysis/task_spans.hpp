#pragma once

#include <optional>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "analysis/catalog.hpp"
#include "analysis/sampled_track.hpp"

namespace babelcall::analysis {

/// Gives each asyncio task a track that shows where it stands.
class TaskSpans {
public:
    struct Task {
        const Process* process = nullptr;
        std::uint64_t id = 0;
        std::string thread;
        std::string name;
        /// Empty once it has gone.
        std::vector<Site> position;
        /// Set when it is first placed.
        TaskTrack* track = nullptr;
        std::optional<SampledTrack> spans;
        std::int64_t time = 0;
        bool awaits_placing = false;
    };

    TaskSpans(Catalog& catalog, SpanHandler& handler) : catalog_{catalog}, handler_{handler} {}

    /// The new position holds from the start of the sample that carried it, which comes next.
    void report(const model::Stamp& stamp, const model::TaskStack& record);
    /// Places what a sample of `thread` carried. `begin` is where that sample starts.
    void place(const model::Stamp& stamp, const Thread& thread, std::int64_t begin);
    /// Null unless the task has been placed and has not gone.
    const Task* find(const Process& process, std::uint64_t id) const;
    /// `latest` gives the time of each process's last sample, by index.
    void end_spans(const std::vector<std::int64_t>& latest);

private:
    struct Reports {
        std::int64_t time = 0;
        std::vector<Task*> tasks;
    };

    void place_all(Reports& reports, const Thread* carrier, std::int64_t time);
    void place_one(Task& task, const Thread* carrier, std::int64_t time);

    Catalog& catalog_;
    SpanHandler& handler_;
    absl::node_hash_map<std::pair<const Process*, std::uint64_t>, Task> tasks_;
    std::vector<Reports> reports_by_origin_;
};

} // namespace babelcall::analysis
