#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/batch/event.hpp"

// What the recorder says beside the calls.
namespace babelcall::batch {

enum class NoteKind : std::uint8_t {
    /// `number` stands for the function `text`, which is defined in `file` at line `detail`.
    /// Without a name, it stands for that line.
    Function,
    /// A thread that batches have named already has the new name `text`.
    ThreadName,
    /// A process runs the command `text`.
    ProcessStart,
    /// `number` is a model::EndCause, and `detail` the exit code or the signal.
    ProcessEnd,
    /// A thread has ended, with the writer `number`, which had its lane `detail`.
    ThreadEnd,
    /// `text` says what is missing.
    Unrecorded,
    /// `number` entries and exits of threads unknown were lost.
    Loss,
    /// All that happened before this time has been sent.
    Progress,
    /// The recorder has sent everything.
    End,
    /// The process whose end follows ran for `number` ns, and waited `detail` ns for a processor.
    ProcessorTime,
    /// The name of the function whose note follows was demangled from `text`.
    Symbol,
    /// The recorder has the option `text`, with the value `file`.
    Option,
};

struct Note {
    NoteKind kind = NoteKind::Progress;
    std::int64_t time = 0;
    std::uint64_t pid = 0;
    std::uint64_t tid = 0;
    std::uint64_t number = 0;
    std::uint64_t detail = 0;
    std::string text;
    std::string file;
};

/// A time before `begin_time`, that of its batch, is moved up to it.
void append_note(std::string& records, const Note& note, std::int64_t begin_time);
/// Throws if they are malformed.
std::vector<Note> parse_notes(const Event& event);

} // namespace babelcall::batch
