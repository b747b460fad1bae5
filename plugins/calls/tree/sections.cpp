#include "tree/sections.hpp"

#include <algorithm>

#include "base/grown_to.hpp"

namespace babelcall::plugin {
namespace {

constexpr std::size_t most_runs = std::size_t{1} << 18;

std::size_t section_of(const analysis::Track* track)
{
    return track ? std::size_t{track->index} + 1 : 0;
}

} // namespace

void Sections::end_line(const analysis::Track* track)
{
    held_.text() += '\n';
    if (runs_.empty() || runs_.back().track != track) {
        runs_.push_back({track, runs_.empty() ? 0 : runs_.back().end});
    }
    runs_.back().end = static_cast<std::uint32_t>(held_.text().size());
    if (held_.is_full() || runs_.size() == most_runs) {
        write();
    }
}

void Sections::write()
{
    std::ranges::sort(runs_, {}, [](const Run& run) {
        return std::pair{section_of(run.track), run.begin};
    });
    for (const Run& run : runs_) {
        if (const std::size_t section = section_of(run.track); section != last_written_) {
            output_.buffer() += last_written_ ? "\n" : "";
            write_heading_(run.track);
            output_.write(base::grown_to(started_, section) ? ", continued\n" : "\n");
            started_[section] = true;
            last_written_ = section;
        }
        analysis::LabelledText::fill_gaps(
            std::string_view{held_.text()}.substr(run.begin, run.end - run.begin), catalog_,
            [this](std::string_view text) {
                // The output may be cut only where a line ends.
                const std::size_t whole = text.rfind('\n') + 1;
                if (whole > 0) {
                    output_.write(text.substr(0, whole));
                }
                output_.buffer() += text.substr(whole);
            },
            write_place_);
    }
    runs_.clear();
    held_.text().clear();
}

} // namespace babelcall::plugin
