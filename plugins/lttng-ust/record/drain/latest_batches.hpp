#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "drain/output.hpp"
#include "formats/batch/contents.hpp"
#include "formats/batch/notes.hpp"

namespace babelcall::record {

/// Keeps the latest batches. Of earlier ones it keeps what those still need: the entries of open
/// calls, the names of functions, and the commands of running processes.
class LatestBatches {
public:
    void add(const batch::Event& event);
    /// As Output's.
    void advance_to(std::int64_t time) { progress_ = time; }
    /// Drops the oldest until no more than so many bytes are left, or a single batch.
    void shrink_to(std::size_t bytes);

    /// No record is earlier.
    std::int64_t start_time() const;
    /// Writes a whole recording that ends at `end_time`.
    void replay(Output& output, std::int64_t end_time) const;

private:
    /// Its `event` has no text.
    struct KeptBatch {
        KeptBatch(const batch::Event& given, std::string text, std::int64_t time);

        batch::Event whole() const;
        std::size_t size() const { return sizeof *this + records.size(); }

        batch::Event event;
        std::string thread_name;
        std::string records;
        /// No later batch has a record before this.
        std::int64_t progress;
    };

    struct OpenCall {
        bool is_mark;
        /// Its entry alone.
        KeptBatch batch;
    };

    struct Writer {
        std::uint64_t pid = 0;
        std::uint64_t next_record = 0;
        std::int64_t latest_time = 0;
        std::vector<OpenCall> open_calls;
    };

    void forget_calls(const batch::Event& event);
    void forget_notes(const batch::Event& event);
    void replay_notes(Output& output, std::vector<batch::Note> notes, std::int64_t time) const;

    std::deque<KeptBatch> batches_;
    std::size_t bytes_ = 0;
    std::int64_t progress_ = 0;
    std::uint64_t recorder_ = 0;
    batch::Contents contents_;

    // What is left of the batches that were dropped.
    std::map<std::uint64_t, Writer> writers_;
    std::vector<KeptBatch> functions_;
    std::vector<batch::Note> lasting_notes_;
};

} // namespace babelcall::record
