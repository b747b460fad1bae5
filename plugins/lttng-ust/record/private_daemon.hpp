#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "inheritance.hpp"
#include "spawn.hpp"

namespace babelcall::record {

/// For --event: an LTTng session daemon that serves only the command, and disturbs no other
/// recording. Every wait for it has a deadline, and it ends with the recorder.
class PrivateDaemon {
public:
    /// `home` is a directory that is yet to be made. Throws if the daemon does not start.
    PrivateDaemon(const std::filesystem::path& home, const Inheritance& inheritance);
    PrivateDaemon(const PrivateDaemon&) = delete;
    PrivateDaemon& operator=(const PrivateDaemon&) = delete;
    ~PrivateDaemon() { stop(); }

    pid_t pid() const { return pid_; }
    /// Makes the programs of an environment register with this daemon.
    void invite(Environment& environment) const;

    /// The daemon adds its own directory to `output`.
    void record(const std::string& session, const std::filesystem::path& output,
                const std::vector<std::string>& patterns);
    /// Once the disk is full nothing empties the buffers, and programs would wait at every event.
    void stop_if_writing_fails();
    /// Ends the recording. Returns what went wrong, if events are missing.
    std::string finish();

private:
    pid_t start(std::vector<std::string> words, const std::filesystem::path& log) const;
    /// Returns whether the `lttng` command succeeded in time.
    bool try_lttng(std::vector<std::string> arguments) const;
    void lttng(const std::vector<std::string>& arguments) const;
    std::string reasons() const;
    bool has_failed_to_write() const;
    void stop();

    std::filesystem::path home_;
    const Inheritance& inheritance_;
    Environment environment_;
    pid_t pid_ = -1;
    bool has_stopped_writing_ = false;
};

} // namespace babelcall::record
