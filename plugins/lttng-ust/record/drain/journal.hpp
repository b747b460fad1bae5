#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "drain/output.hpp"
#include "formats/batch/notes.hpp"
#include "symbols/binary.hpp"

namespace babelcall::record {

/// All that one recorder says, in the order that readers need: a function's name before the first
/// batch that calls it, and progress after all that precedes it.
class Journal {
public:
    /// `id` tells this recorder from others in one LTTng session.
    Journal(Output& output, std::uint64_t id, std::int64_t start_time)
        : output_{output}, id_{id}, time_{start_time}
    {}

    std::uint64_t new_writer();
    /// Returns the number by which batches refer to it.
    std::uint64_t add_function(const symbols::Function& function);
    /// A time before the latest progress is moved up to that.
    void add(batch::Note note);
    /// The command's own start is said as it is run, and not again at its first call.
    void add_start(std::int64_t time, std::uint64_t pid, const std::string& command);
    /// Says once that something is missing.
    void add_unrecorded(std::int64_t time, const std::string& what);
    void count_loss(std::uint64_t records);
    void write(batch::Event event);
    void mark_progress(std::int64_t time, batch::NoteKind kind = batch::NoteKind::Progress);

    std::int64_t progress() const { return time_; }
    std::size_t bytes_since_progress() const { return bytes_; }
    /// Whether there has been nothing to say since the latest progress.
    bool is_idle() const { return bytes_ == 0 && notes_.empty() && names_.empty(); }
    std::uint64_t records() const { return records_; }
    std::uint64_t lost_records() const { return lost_records_; }
    const std::set<std::string>& unrecorded() const { return unrecorded_; }

private:
    void write_notes(const std::vector<batch::Note>& notes, std::size_t first,
                     void (Output::*write_event)(const batch::Event&));

    Output& output_;
    std::uint64_t id_;
    std::int64_t time_;
    std::vector<batch::Note> functions_;
    std::size_t functions_sent_ = 0;
    std::vector<batch::Note> names_;
    std::vector<batch::Note> notes_;
    std::set<std::string> unrecorded_;
    std::optional<std::pair<std::uint64_t, std::string>> first_start_;
    std::uint64_t writers_ = 0;
    std::uint64_t notes_sent_ = 0;
    std::uint64_t records_ = 0;
    std::uint64_t lost_records_ = 0;
    std::size_t bytes_ = 0;
};

} // namespace babelcall::record
