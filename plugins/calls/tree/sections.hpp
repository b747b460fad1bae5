#pragma once

#include <deque>
#include <string>
#include <vector>

#include "io/output.hpp"

namespace babelcall::plugin {

/// The lines of one track that have not been written yet.
struct Section {
    std::size_t number = 0;
    std::string heading;
    std::string lines;
    /// The innermost span, while it may still turn out to be a leaf.
    std::string waiting;
    std::size_t open_spans = 0;

    std::size_t counted_bytes = 0;
    bool was_started = false;
};

/// Keeps each track's lines together, as far as a fixed amount of memory allows.
class Sections {
public:
    explicit Sections(io::Output& output) : output_{output} {}

    /// The section lives as long as this object.
    Section& add(std::string heading);
    /// To be called after adding whole lines.
    void note_lines(Section& section);
    /// Writes every section's lines, under its heading.
    void write();

    std::deque<Section>& all() { return sections_; }

private:
    static constexpr std::size_t most_held_bytes = std::size_t{16} << 20;

    io::Output& output_;
    std::deque<Section> sections_;
    std::vector<Section*> unwritten_;
    const Section* last_written_ = nullptr;
    std::size_t held_bytes_ = 0;
};

} // namespace babelcall::plugin
