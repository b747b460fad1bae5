#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "formats/batch/event.hpp"
#include "formats/ctf/stream_writer.hpp"
#include "formats/ctf/trace_writer.hpp"

namespace babelcall::recording {

/// Writes a recording, which is readable at every instant. Times are on the monotonic clock.
class Writer {
public:
    /// `epoch_offset` is the time of day at which that clock was zero. Nothing is written yet.
    Writer(const std::filesystem::path& directory, const std::string& command,
           std::int64_t epoch_offset, std::int64_t start_time);

    const std::string& id() const { return id_; }

    void write(const batch::Event& event);
    void write_names(const batch::Event& event);
    /// Puts all on the disk. No later batch may have a record before this time.
    void advance_to(std::int64_t time);

private:
    ctf::StreamClass declare(const std::string& command, std::int64_t epoch_offset);

    std::size_t footprint_ = 0;
    ctf::TraceWriter trace_;
    std::string id_;
    ctf::StreamClass type_;
    ctf::StreamWriter batches_;
    ctf::StreamWriter names_;
    std::uint64_t start_time_;
    std::uint64_t time_;
};

} // namespace babelcall::recording
