#pragma once

#include <list>
#include <memory>
#include <queue>
#include <tuple>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "formats/batch/thread_calls.hpp"

namespace babelcall::batch {

/// The fields of one event, with its clock values as nanoseconds since the epoch.
struct Event {
    std::uint64_t version = known_version;
    std::uint64_t pid = 0;
    std::uint64_t tid = 0;
    std::string_view thread_name;
    std::uint64_t program = 0;
    std::uint64_t writer = 0;
    std::uint64_t first_record = 0;
    std::uint64_t record_count = 0;
    std::uint64_t begin_ticks = 0;
    std::int64_t begin_time = 0;
    std::uint64_t end_ticks = 0;
    std::int64_t end_time = 0;
    std::string_view records;
};

/// Merges the batches of all threads by time. It passes over records that it has had, since a batch
/// is sent again as it grows, and reports those that never came.
class Reader {
public:
    Reader(model::RecordHandler& handler, FunctionNames& names) : handler_{handler}, names_{names}
    {}

    /// The event's views must last until its `end_time` has been played.
    void add(const model::Origin& origin, const Event& event);
    /// Passes on the records up to this time. Throws on reaching a fault.
    void play_until(std::int64_t time);

    /// Of the batches that are yet to be played.
    std::size_t waiting_bytes() const { return waiting_bytes_; }

private:
    struct Writer {
        const model::Origin* origin;
        ThreadCalls calls;
        std::uint64_t order = 0;
        std::string name;
        std::list<Event> waiting;
        /// The numbers of the first record that has not been added, and not been played.
        std::uint64_t added = 0;
        std::uint64_t played = 0;
        /// Of the latest record played.
        std::optional<std::int64_t> time;
        /// The first of `waiting`, once it has begun to play.
        std::unique_ptr<NamedContents> playing;
    };

    /// The time that a writer has reached, then its order.
    using Turn = std::tuple<std::int64_t, std::uint64_t, Writer*>;

    /// Returns the time of the writer's next record, if it has any.
    std::optional<std::int64_t> play(Writer& writer, std::int64_t until);
    void parse_first(Writer& writer);
    void announce(Writer& writer, std::int64_t time);
    void play_record(Writer& writer, std::size_t index, std::int64_t time);
    void finish_first(Writer& writer);

    model::RecordHandler& handler_;
    FunctionNames& names_;
    /// By origin and id.
    absl::node_hash_map<std::pair<std::uint32_t, std::uint64_t>, Writer> writers_;
    /// The latest of each origin and pid.
    absl::flat_hash_map<std::pair<std::uint32_t, std::uint64_t>, std::uint64_t> programs_;
    /// Every writer that has a batch waiting.
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
    std::vector<std::unique_ptr<NamedContents>> spare_contents_;
    std::size_t waiting_bytes_ = 0;
};

} // namespace babelcall::batch
