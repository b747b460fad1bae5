#pragma once

#include <deque>
#include <filesystem>
#include <string>

#include "formats/ctf/names.hpp"
#include "formats/ctf/trace_writer.hpp"

namespace babelcall::ctf {

/// The directory that a run writes to: the trace itself, or one subdirectory for each of several.
/// Traces that are there already stay until `commit`; meanwhile the new ones grow elsewhere.
class Destination {
public:
    /// Throws if the path cannot be written to, or holds what may not be replaced.
    Destination(const std::string& path, bool overwrite);
    Destination(const Destination&) = delete;
    Destination& operator=(const Destination&) = delete;
    ~Destination();

    /// `name` is any text from which to name the subdirectory.
    TraceWriter& add_trace(std::string_view name);

    /// Whether the streams hold so much memory that all should be flushed.
    bool needs_flush() const { return footprint_ > max_footprint; }

    /// Puts the new traces in place of the old ones. Nothing may be written afterwards.
    void commit();

    bool replaces_traces() const { return working_directory_ != path_; }
    const std::filesystem::path& path() const { return path_; }
    /// Where the traces are until `commit`.
    const std::filesystem::path& working_directory() const { return working_directory_; }

private:
    static constexpr std::size_t max_footprint = std::size_t{32} * 1024 * 1024;

    std::filesystem::path path_;
    std::filesystem::path working_directory_;
    bool removes_if_empty_ = false;
    std::size_t footprint_ = 0;
    std::deque<TraceWriter> traces_;
    UniqueNames names_;
    std::string first_name_;
};

} // namespace babelcall::ctf
