#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/mojo/profile_parser.hpp"

namespace babelcall::mojo {

using MakeParser =
    std::function<std::unique_ptr<ProfileParser>(io::Input&, const std::string& name, bool strict)>;

struct ReadOptions {
    /// When the recording began, in nanoseconds since the Unix epoch.
    std::int64_t start_time = 0;
    /// Fail where the parser would warn of lost data.
    bool strict = false;
    /// If unset, the input is MOJO.
    MakeParser make_parser;
};

/// Reads a profile as records in time order.
class ProfileReader {
public:
    /// `name` is for messages.
    ProfileReader(io::Input& input, const std::string& name, const ReadOptions& options);

    /// Gives Data, Quiet or End. Every record before a failure is given before it is thrown.
    io::ReadStatus advance();
    const Record& current() const { return current_; }
    /// Nanoseconds since the Unix epoch.
    std::int64_t time() const { return time_; }

    // Known from the first record on.
    int version() const { return parser_->version(); }
    /// A value from the metadata that starts the file.
    std::optional<std::string> setting(std::string_view key) const;

    /// Promises that no record will come before `time`.
    bool skip_to(std::int64_t time)
    {
        floor_ = time;
        return true;
    }
    std::vector<std::string> warnings() const { return parser_->warnings(); }

private:
    bool gather_leading_metadata();
    void give(const Record& record, std::int64_t elapsed_us);

    std::unique_ptr<ProfileParser> parser_;

    /// Read ahead, so that the mode is known before the first record goes out.
    std::deque<std::pair<std::string, std::string>> leading_;
    std::size_t next_leading_ = 0;
    bool has_gathered_ = false;
    /// What ended the gathering, and has yet to be passed on.
    bool has_unread_record_ = false;
    std::exception_ptr failure_;

    Record current_;
    std::int64_t start_time_;
    std::int64_t time_ = 0;
    std::int64_t floor_ = 0;
};

} // namespace babelcall::mojo
