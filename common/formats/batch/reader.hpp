#pragma once

#include <list>
#include <map>
#include <memory>
#include <queue>
#include <tuple>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "formats/batch/notes.hpp"
#include "formats/batch/thread_calls.hpp"

namespace babelcall::batch {

/// Merges the batches of all threads, and the recorders' notes, by time. It passes over records
/// that it has had, since version 1 sent a batch again as it grew, and reports those that never
/// came.
class Reader {
public:
    Reader(model::RecordHandler& handler, FunctionNames& names) : handler_{handler}, names_{names}
    {}

    /// Throws if it holds malformed notes.
    void add(const model::Origin& origin, const Event& event);
    /// Passes on the records up to this time, but not many more than `most`. Returns whether that
    /// was all of them. Throws on reaching a fault.
    bool play_until(std::int64_t time, std::size_t most = SIZE_MAX);

    /// Of the batches that are yet to be played.
    std::size_t waiting_bytes() const { return waiting_bytes_; }
    /// Every recorder that has been heard of has sent all that happened before this time.
    std::int64_t complete_until() const;

private:
    /// An origin's index, and an id that is local to it.
    using Key = std::pair<std::uint32_t, std::uint64_t>;

    /// Its `event` has no text.
    struct WaitingBatch {
        Event event;
        std::string thread_name;
        std::string records;
    };

    struct Writer {
        const model::Origin* origin;
        ThreadCalls calls;
        std::uint64_t order = 0;
        std::string name;
        /// In order of their first records.
        std::list<WaitingBatch> waiting;
        /// The number of the first record that has not been played.
        std::uint64_t played = 0;
        /// Of the latest record played.
        std::int64_t time = INT64_MIN;
        /// The first of `waiting`, once it has begun to play.
        std::unique_ptr<NamedContents> playing;
    };

    /// The time that a writer has reached, then its order.
    using Turn = std::tuple<std::int64_t, std::uint64_t, Writer*>;

    void add_notes(const model::Origin& origin, const Event& event);
    void play_note(const model::Origin& origin, const Note& note);
    /// Returns the time of the writer's next record, if it has any.
    std::optional<std::int64_t> play(Writer& writer, std::int64_t until, std::size_t& most);
    void parse_first(Writer& writer);
    void announce(Writer& writer, std::int64_t time);
    void finish_first(Writer& writer);

    model::RecordHandler& handler_;
    FunctionNames& names_;
    absl::node_hash_map<Key, Writer> writers_;
    std::uint64_t writers_seen_ = 0;
    /// Every writer that has a batch waiting.
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
    std::vector<std::unique_ptr<NamedContents>> spare_contents_;
    std::size_t waiting_bytes_ = 0;

    /// By time.
    std::multimap<std::int64_t, std::pair<const model::Origin*, Note>> notes_;
    /// By recorder: the time of its latest progress, until it has ended.
    absl::flat_hash_map<Key, std::int64_t> progress_;
    /// By recorder and number.
    absl::flat_hash_map<std::pair<Key, std::uint64_t>, const model::NativeFunction*>
        saved_functions_;
    absl::flat_hash_map<std::pair<Key, std::uint64_t>, std::string> next_symbols_;
    /// By pid and tid.
    absl::flat_hash_map<std::pair<Key, std::uint64_t>, std::string> latest_names_;
    /// By pid: what is known of an end that is about to come.
    absl::flat_hash_map<Key, model::ProcessEnd> process_ends_;
    /// For version 1: the latest program of each pid.
    absl::flat_hash_map<Key, std::uint64_t> programs_;
};

} // namespace babelcall::batch
