#include "drain/journal.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace babelcall::record {
namespace {

using batch::Note;
using batch::NoteKind;

/// A note with two such texts fits a batch that is half full.
constexpr std::size_t longest_text = 15000;

std::string shortened(std::string text)
{
    if (text.size() > longest_text) {
        std::size_t size = longest_text;
        while (size > 0 && (text[size] & 0xc0) == 0x80) {
            --size;
        }
        text.replace(size, std::string::npos, "…");
    }
    return text;
}

} // namespace

std::uint64_t Journal::new_writer()
{
    // Zero stands for notes.
    return id_ + ++writers_ != 0 ? id_ + writers_ : new_writer();
}

std::uint64_t Journal::add_function(const symbols::Function& function)
{
    const std::uint64_t number = functions_.size() + 1;
    // A symbol that is cut cannot be demangled.
    if (!function.symbol.empty() && function.symbol.size() <= longest_text) {
        functions_.push_back({.kind = NoteKind::Symbol, .number = number, .text = function.symbol});
    }
    functions_.push_back({.kind = NoteKind::Function,
                          .number = number,
                          .detail = function.line,
                          .text = shortened(function.name),
                          .file = shortened(function.file)});
    return number;
}

void Journal::add(Note note)
{
    note.text = shortened(std::move(note.text));
    (note.kind == NoteKind::ThreadName ? names_ : notes_).push_back(std::move(note));
}

void Journal::add_start(std::int64_t time, std::uint64_t pid, const std::string& command)
{
    if (first_start_ != std::pair{pid, command}) {
        add({.kind = NoteKind::ProcessStart, .time = time, .pid = pid, .text = command});
    }
    first_start_ = first_start_.value_or(std::pair{pid, command});
}

void Journal::add_unrecorded(std::int64_t time, const std::string& what)
{
    constexpr std::size_t most_kinds = 1000;
    const std::string text = unrecorded_.size() < most_kinds ? what : "more than can be listed";
    if (unrecorded_.insert(text).second) {
        add({.kind = NoteKind::Unrecorded, .time = time, .text = text});
    }
}

void Journal::count_loss(std::uint64_t records)
{
    base::add_to(lost_records_, records);
}

void Journal::write_notes(const std::vector<Note>& notes, std::size_t first,
                          void (Output::*write_event)(const batch::Event&))
{
    std::string records;
    for (auto note = notes.begin() + static_cast<std::ptrdiff_t>(first); note != notes.end();) {
        batch::Event event{
            .program = id_, .first_record = notes_sent_, .begin_time = time_, .end_time = time_};
        for (records.clear(); note != notes.end() && records.size() < batch::most_bytes / 2;
             ++note) {
            batch::append_note(records, *note, time_);
            event.end_time = std::max(event.end_time, note->time);
            ++event.record_count;
        }
        event.records = records;
        notes_sent_ += event.record_count;
        (output_.*write_event)(event);
    }
}

void Journal::write(batch::Event event)
{
    functions_sent_ = output_.has_new_reader() ? 0 : functions_sent_;
    write_notes(functions_, std::exchange(functions_sent_, functions_.size()), &Output::write);
    event.program = id_;
    records_ += event.record_count;
    bytes_ += event.records.size() + 1;
    output_.write(event);
}

void Journal::mark_progress(std::int64_t time, NoteKind kind)
{
    time = std::max(time, time_);
    notes_.push_back({.kind = kind, .time = time});
    write_notes(std::exchange(names_, {}), 0, &Output::write_names);
    write_notes(std::exchange(notes_, {}), 0, &Output::write);
    time_ = time;
    bytes_ = 0;
    output_.advance_to(time);
}

} // namespace babelcall::record
