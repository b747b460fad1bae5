#include "tree/sections.hpp"

#include <algorithm>

#include "base/grown_to.hpp"

namespace babelcall::plugin {
namespace {

constexpr std::size_t most_runs = std::size_t{1} << 18;

} // namespace

void Sections::end_line(const analysis::Track* track)
{
    held_.text() += '\n';
    const std::uint32_t section = track ? track->index + 1 : 0;
    if (runs_.empty() || runs_.back().section != section) {
        tracks_[section] = track;
        runs_.reserve(most_runs);
        runs_.push_back({section, runs_.empty() ? 0 : runs_.back().end});
    }
    runs_.back().end = static_cast<std::uint32_t>(held_.text().size());
    if (held_.is_full() || runs_.size() == most_runs) {
        write();
    }
}

void Sections::write()
{
    std::ranges::sort(runs_, {}, [](const Run& run) { return std::pair{run.section, run.begin}; });
    for (const Run& run : runs_) {
        if (const std::uint32_t section = run.section; section != last_written_) {
            output_.buffer() += last_written_ ? "\n" : "";
            write_heading_(tracks_[section]);
            output_.write(base::grown_to(started_, section) ? ", continued\n" : "\n");
            started_[section] = true;
            last_written_ = section;
        }
        analysis::DeferredText::fill_gaps(
            std::string_view{held_.text()}.substr(run.begin, run.end - run.begin), catalog_,
            [this](std::string_view text) {
                // The output may be cut only where a line ends.
                const std::size_t whole = text.rfind('\n') + 1;
                if (whole > 0) {
                    output_.write(text.substr(0, whole));
                }
                output_.buffer() += text.substr(whole);
            },
            fill_gap_);
    }
    runs_.clear();
    tracks_.clear();
    held_.text().clear();
}

} // namespace babelcall::plugin
