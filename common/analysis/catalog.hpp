#pragma once

#include <deque>
#include <memory_resource>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>
#include <absl/container/node_hash_set.h>

#include "analysis/spans.hpp"
#include "base/grown_to.hpp"
#include "base/short_text.hpp"

namespace babelcall::analysis {

/// Keeps one copy of each function, process, thread and track, at an address that never changes.
class Catalog {
public:
    /// All that stays of a thread that has ended, so it is small.
    struct ThreadEntry : Thread {
        Track own_track;
    };

    const Function& function(FunctionKind kind, std::string_view name,
                             const model::SourceLocation& source);
    const Function& traced_function(std::string_view name, const model::SourceLocation* source);
    /// All must come from one decoder.
    const Function& traced_function(const model::NativeFunction& native)
    {
        const Function*& found = base::grown_to(functions_by_native_, native.index);
        if (!found) [[unlikely]] {
            found = &function(FunctionKind::Traced, native.name, native.source);
        }
        return *found;
    }
    /// All frames must come from one model::FrameTable.
    const Function& function_of(const model::Frame& frame);
    const Function& lost_frames();

    const Process& process(const model::Origin& origin, std::optional<std::int64_t> pid);
    /// `token` is `<pid>.<thread>` for most writers.
    Thread& traced_thread(const model::Origin& origin, std::string_view token);
    const Thread& sampled_thread(const Process& process, std::int64_t iid, std::string_view name);
    void give_name(Thread& thread, std::string_view name);

    /// Number 0 of any kind is the thread's own track.
    const Track& track(const Thread& thread, TrackKind kind, std::uint64_t number);
    TaskTrack& add_task_track(const Thread& thread, std::uint64_t task_id);

    const std::deque<Function>& functions() const { return functions_; }
    const std::deque<Process>& processes() const { return processes_; }
    const std::deque<ThreadEntry>& threads() const { return threads_; }

private:
    /// Hashes and compares threads by what tells them apart.
    struct ByIdentity {
        std::size_t operator()(const Thread* thread) const;
        bool operator()(const Thread* left, const Thread* right) const;
    };

    Thread& thread(const Thread& wanted);

    std::deque<Function> functions_;
    std::deque<Process> processes_;
    std::deque<ThreadEntry> threads_;
    std::pmr::monotonic_buffer_resource thread_names_;
    absl::node_hash_set<std::string> given_names_;
    absl::node_hash_map<std::tuple<const Thread*, TrackKind, std::uint64_t>, Track> other_tracks_;
    std::deque<TaskTrack> task_tracks_;
    std::uint32_t track_count_ = 0;

    absl::flat_hash_map<std::tuple<FunctionKind, std::string_view, std::string_view>,
                        const Function*>
        functions_by_identity_;
    absl::flat_hash_map<base::TextKey, const Function*> functions_by_name_;
    absl::flat_hash_map<const model::SourceLocation*, const Function*> functions_by_source_;
    std::vector<const Function*> functions_by_native_;
    std::vector<const Function*> functions_by_frame_;
    absl::flat_hash_map<std::pair<std::uint32_t, std::optional<std::int64_t>>, const Process*>
        processes_by_pid_;
    absl::flat_hash_set<const Thread*, ByIdentity, ByIdentity> threads_by_identity_;
};

} // namespace babelcall::analysis
