#pragma once

#include <deque>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/spans.hpp"
#include "base/short_text.hpp"

namespace babelcall::analysis {

/// Keeps one copy of each function, process, thread and track, at an address that never changes.
class Catalog {
public:
    const Function& traced_function(std::string_view name);
    /// All frames must come from one mojo::FrameTable.
    const Function& function_of(const model::Frame& frame);
    const Function& lost_frames();

    const Process& process(const model::Origin& origin, std::optional<std::int64_t> pid);
    /// `token` is `<pid>.<thread>` for most writers.
    const Thread& traced_thread(const model::Origin& origin, std::string_view token);
    const Thread& sampled_thread(const Process& process, std::int64_t iid, std::string_view name);

    /// The track is named after its thread, followed by `suffix`.
    Track& add_track(const Thread& thread, TrackKind kind, std::string_view suffix = {});

    const std::deque<Function>& functions() const { return functions_; }
    const std::deque<Process>& processes() const { return processes_; }
    const std::deque<Thread>& threads() const { return threads_; }
    const std::deque<Track>& tracks() const { return tracks_; }

private:
    const Function& sampled_function(FunctionKind kind, std::string_view name,
                                     std::string_view file);
    const Function& add_function(FunctionKind kind, std::string_view name, std::string_view file);
    const Thread& thread(const Process& process, bool is_sampled, std::int64_t iid,
                         std::string_view name);

    std::deque<Function> functions_;
    std::deque<Process> processes_;
    std::deque<Thread> threads_;
    std::deque<Track> tracks_;

    absl::flat_hash_map<base::TextKey, const Function*> traced_functions_;
    absl::flat_hash_map<std::tuple<FunctionKind, std::string_view, std::string_view>,
                        const Function*>
        sampled_functions_;
    std::vector<const Function*> functions_by_frame_;
    absl::flat_hash_map<std::pair<std::uint32_t, std::optional<std::int64_t>>, const Process*>
        processes_by_pid_;
    absl::flat_hash_map<std::tuple<const Process*, bool, std::int64_t, std::string_view>,
                        const Thread*>
        threads_by_name_;
};

} // namespace babelcall::analysis
