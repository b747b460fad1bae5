#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "formats/batch/event.hpp"

// Reads what formats/recording/writer.hpp wrote, and no other CTF.
namespace babelcall::recording {

struct Description {
    std::string id;
    std::string command;
    /// The time of day at which its clock was zero.
    std::int64_t epoch_offset = 0;
};

/// Empty unless the directory holds a recording.
std::optional<Description> describe(const std::filesystem::path& directory);

/// The events of one stream, as far as they were written when it was opened. Times are in
/// nanoseconds since the epoch.
class StreamReader {
public:
    /// A stream that has no file is empty.
    StreamReader(std::filesystem::path path, std::int64_t epoch_offset);

    /// Returns false at the end. Throws if the file is damaged.
    bool advance();
    /// Its text lasts until the next event.
    const batch::Event& event() const { return event_; }
    /// No record of this event or of a later one is earlier. At the end, that of the last packet.
    std::int64_t time() const { return time_; }

    std::uint64_t position() const { return packet_offset_; }
    std::uint64_t size() const { return size_; }

private:
    bool read_packet();
    std::uint64_t take_integer(std::size_t bytes);
    std::int64_t take_time();
    std::string_view take_string();
    [[noreturn]] void fail(std::string_view cause) const;

    std::filesystem::path path_;
    std::int64_t epoch_offset_;
    std::ifstream file_;
    std::uint64_t size_ = 0;
    std::uint64_t packet_offset_ = 0;
    std::uint64_t next_packet_ = 0;
    std::string packet_;
    std::string_view unread_;
    /// Whether the file ends inside the packet, or the event inside it.
    bool is_cut_short_ = false;
    bool lacks_bytes_ = false;
    batch::Event event_;
    std::int64_t time_ = 0;
    std::int64_t packet_end_ = 0;
};

} // namespace babelcall::recording
