#pragma once

#include <chrono>
#include <deque>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "formats/mojo/decoder.hpp"

namespace babelcall::mojo {

struct ReadOptions {
    /// When the recording began, in nanoseconds since the Unix epoch.
    std::int64_t start_time = 0;
    /// Fail if the file was cut short.
    bool strict = false;
};

/// Reads a MOJO file as records in time order.
class ProfileReader {
public:
    /// `name` is for messages.
    ProfileReader(io::Input& input, std::string name, const ReadOptions& options);

    /// Gives Data, Quiet or End. Every record before a failure is given before it is thrown.
    io::ReadStatus advance();
    const Record& current() const { return current_; }
    /// Nanoseconds since the Unix epoch.
    std::int64_t time() const { return time_; }

    // Known from the first record on.
    int version() const { return version_; }
    /// A value from the metadata that starts the file.
    std::optional<std::string> setting(std::string_view key) const;

    /// Promises that no record will come before `time`.
    bool skip_to(std::int64_t time)
    {
        floor_ = time;
        return true;
    }
    std::vector<std::string> warnings() const { return warnings_; }

private:
    using Clock = std::chrono::steady_clock;

    io::ReadStatus decode();
    void read_events();
    void end_file(bool is_inside_event);
    bool gather_leading_metadata();
    void give(const Record& record, std::int64_t elapsed_us);

    io::Input& input_;
    std::string name_;
    ReadOptions options_;
    Scanner scanner_;
    Decoder decoder_;
    RawEvent event_{};
    bool has_event_ = false;
    std::size_t next_record_ = 0;
    std::optional<Clock::time_point> quiet_since_;

    /// Read ahead, so that the mode is known before the first record goes out.
    std::deque<std::pair<std::string, std::string>> leading_;
    std::size_t next_leading_ = 0;
    bool has_gathered_ = false;

    int version_ = 0;
    Record current_;
    std::int64_t time_ = 0;
    std::int64_t floor_ = 0;
    bool has_ended_ = false;
    std::exception_ptr failure_;
    std::vector<std::string> warnings_;
};

} // namespace babelcall::mojo
