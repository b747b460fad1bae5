#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analysis/deferred_text.hpp"
#include "io/output.hpp"

namespace babelcall::plugin {

/// Keeps each track's lines together, as far as a fixed amount of memory allows. A null track
/// stands for the records that have no thread.
class Sections {
public:
    using WriteHeading = std::function<void(const analysis::Track*)>;
    using FillGap = std::function<void(const analysis::Function&, char part)>;

    /// `fill_gap` fills the gaps in the lines.
    Sections(const analysis::Catalog& catalog, io::Output& output, WriteHeading write_heading,
             FillGap fill_gap)
        : catalog_{catalog}, output_{output},
          write_heading_{std::move(write_heading)}, fill_gap_{std::move(fill_gap)}
    {}

    /// Append one line to this, then call `end_line`.
    std::string& text() { return held_.text(); }
    void end_line(const analysis::Track* track);

    /// Writes every section's lines, under its heading.
    void write();
    bool is_empty() const { return runs_.empty() && started_.empty(); }

private:
    /// Lines of one track that follow one another in the held text.
    struct Run {
        std::uint32_t section;
        std::uint32_t begin;
        std::uint32_t end;
    };

    const analysis::Catalog& catalog_;
    io::Output& output_;
    WriteHeading write_heading_;
    FillGap fill_gap_;
    analysis::DeferredText held_{std::size_t{16} << 20};
    std::vector<Run> runs_;
    /// By section, for those that have runs.
    absl::flat_hash_map<std::uint32_t, const analysis::Track*> tracks_;
    /// By the section's number.
    std::vector<bool> started_;
    std::optional<std::uint32_t> last_written_;
};

} // namespace babelcall::plugin
