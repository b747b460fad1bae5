#pragma once

#include <exception>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/core.h>
#include <sys/types.h>

#include "io/descriptor.hpp"

namespace babelcall::io {

/// The reader of our output has left, as `head` does. This ends a run, and is no failure.
class ClosedPipe : public std::exception {
public:
    const char* what() const noexcept override { return "The output pipe was closed"; }
};

/// One output file, or standard output. It never leaves half a file in place of a good one.
class Output {
public:
    enum class Mode {
        /// The file appears, whole, on `commit`.
        Whole,
        /// A new file is there from the start and always ends at a record's end. One that
        /// replaces another file waits for `commit`.
        Growing,
    };

    /// No path means standard output. Devices and FIFOs are written to, never replaced.
    Output(const std::optional<std::string>& path, bool overwrite, Mode mode = Mode::Whole);
    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;
    ~Output();

    /// Append to this, then call `end_record`.
    std::string& buffer() { return buffer_; }

    /// Marks a place where the output may be cut.
    void end_record()
    {
        if (buffer_.size() >= flush_size) {
            flush();
        }
    }

    void write(std::string_view record)
    {
        buffer_ += record;
        end_record();
    }

    template <typename... Args>
    void print(fmt::format_string<Args...> format, Args&&... args)
    {
        fmt::format_to(std::back_inserter(buffer_), format, std::forward<Args>(args)...);
        end_record();
    }

    void flush();
    /// Flushes, and gives the file its name.
    void commit();
    /// The same, but leaves alone the file that it would replace. Returns the name that it got.
    std::string commit_beside();

    /// Whether `commit` would replace an existing file.
    bool replaces_file() const { return replaces_file_; }
    /// How many bytes have been flushed.
    std::uint64_t size() const { return static_cast<std::uint64_t>(flushed_size_); }
    /// Whether a write failed, so that something is missing.
    bool has_failed() const { return has_failed_; }
    /// The width in columns, if the output is a terminal.
    std::optional<unsigned> terminal_width() const;

private:
    static constexpr std::size_t flush_size = std::size_t{64} * 1024;

    void open_unnamed(mode_t permissions);
    void give_name();

    std::string path_;
    /// The path with symbolic links resolved.
    std::string target_;
    std::string temporary_path_;
    Descriptor file_;
    std::string buffer_;
    off_t flushed_size_ = 0;
    bool is_stream_ = false;
    bool awaits_name_ = false;
    /// A growing file that was made here, and is not committed yet.
    bool is_new_ = false;
    bool replaces_file_ = false;
    bool has_failed_ = false;
};

} // namespace babelcall::io
