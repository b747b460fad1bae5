#include "tree/sections.hpp"

#include <algorithm>

namespace babelcall::plugin {

Section& Sections::add(std::string heading)
{
    return sections_.emplace_back(Section{sections_.size(), std::move(heading)});
}

void Sections::note_lines(Section& section)
{
    if (section.counted_bytes == 0) {
        unwritten_.push_back(&section);
    }
    held_bytes_ += section.lines.size() - section.counted_bytes;
    section.counted_bytes = section.lines.size();
    if (held_bytes_ > most_held_bytes) {
        write();
    }
}

void Sections::write()
{
    std::ranges::sort(unwritten_, {}, &Section::number);
    for (Section* section : unwritten_) {
        if (section != last_written_) {
            output_.print("{}{}{}\n", last_written_ ? "\n" : "", section->heading,
                          section->was_started ? ", continued" : "");
        }
        output_.write(section->lines);
        std::string{}.swap(section->lines);
        section->counted_bytes = 0;
        section->was_started = true;
        last_written_ = section;
    }
    unwritten_.clear();
    held_bytes_ = 0;
}

} // namespace babelcall::plugin
