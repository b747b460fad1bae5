#include "formats/batch/notes.hpp"

#include <algorithm>

#include "base/digits.hpp"
#include "base/time.hpp"

namespace babelcall::batch {

void append_note(std::string& records, const Note& note, std::int64_t begin_time)
{
    for (const std::uint64_t number : {static_cast<std::uint64_t>(note.kind),
                                       base::elapsed(begin_time, std::max(begin_time, note.time)),
                                       note.pid, note.tid, note.number, note.detail}) {
        base::append_number(records, number);
    }
    base::append_text(records, note.text);
    base::append_text(records, note.file);
}

std::vector<Note> parse_notes(const Event& event)
{
    const std::int64_t begin = std::min(event.begin_time, event.end_time);
    std::vector<Note> notes;
    base::Scanner scanner{event.records};
    try {
        while (!scanner.at_end()) {
            const std::uint64_t kind = scanner.number();
            if (kind > static_cast<std::uint64_t>(NoteKind::Option)) {
                throw base::Error{"note {} is unknown", kind};
            }
            const std::uint64_t delay =
                std::min(scanner.number(), base::elapsed(begin, event.end_time));
            notes.push_back({static_cast<NoteKind>(kind),
                             static_cast<std::int64_t>(static_cast<std::uint64_t>(begin) + delay),
                             scanner.number(), scanner.number(), scanner.number(), scanner.number(),
                             std::string{scanner.text()}, std::string{scanner.text()}});
        }
    } catch (const base::Error& error) {
        throw base::Error{"at byte {}, {}", scanner.offset(), error.what()};
    }
    return notes;
}

} // namespace babelcall::batch
