#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "formats/mojo/wire.hpp"

namespace babelcall::mojo {

/// Appends records to a MOJO file of version 3 or 4. All frames must come from one FrameTable.
class Encoder {
public:
    /// Appends the header.
    Encoder(std::string& out, int version);

    void add(const Metadata& metadata);
    /// `time` is on any clock. It tells which sample a task's report came with.
    void add(const Sample& sample, std::int64_t time);
    /// These two need version 4.
    void add(const TaskStack& stack, std::int64_t time);
    void add(const TaskWaiters& waiters);
    /// Returns how many task reports were dropped for want of a sample to carry them.
    std::size_t finish();

private:
    /// A task's report, kept until its thread's next sample.
    struct Report {
        std::uint64_t task_id;
        bool is_stack;
        std::string name;
        std::vector<const Frame*> frames;
        std::vector<std::uint64_t> waiters;
    };
    /// By order of arrival.
    using Reports = std::map<std::uint64_t, Report>;

    struct Thread {
        std::int64_t iid = 0;
        std::vector<const Frame*> last_stack;
        Reports reports;
    };

    /// Readers keep keys per process, so each process needs its own definitions.
    struct Process {
        absl::flat_hash_map<std::string, std::uint64_t> string_keys;
        absl::flat_hash_set<const Frame*> frames;
        absl::node_hash_map<std::string, Thread> threads;
        /// Waiters name no thread.
        Reports waiters;
    };

    void put(EventId id)
    {
        out_ += static_cast<char>(id);
        awaited_task_ = 0;
    }
    void put_waiter(std::uint64_t task_id, std::uint64_t waiter);
    void put_signed(std::int64_t number);
    void put_unsigned(std::uint64_t magnitude, bool is_negative = false);
    void put_text(std::string_view text);
    std::uint64_t string_key(std::string_view text);
    void put_frames(Frames frames);
    void put_reports();
    void put_report(const Report& report);
    Frames put_repeat(const Sample& sample);
    void put_metrics(const Sample& sample);

    std::string& out_;
    int version_;
    Mode mode_ = Mode::Unknown;
    absl::node_hash_map<std::int64_t, Process> processes_;
    std::uint64_t report_count_ = 0;
    std::size_t waiting_reports_ = 0;
    /// If the last event gave a waiter, its task.
    std::uint64_t awaited_task_ = 0;

    // Of the latest sample.
    Process* process_ = nullptr;
    Thread* thread_ = nullptr;
    std::int64_t time_ = 0;
};

} // namespace babelcall::mojo
