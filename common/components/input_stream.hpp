#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "bt2/logger.hpp"
#include "components/file_format.hpp"
#include "io/decoded_input.hpp"
#include "io/file_input.hpp"
#include "io/stoppable_input.hpp"

namespace babelcall::components {

/// An input with the layers that turn its bytes into records.
struct OpenInput {
    OpenInput(const FileFormat& format, const std::string& path, bool follow,
              const bt2::Downstream& downstream)
        : file{path, follow}, decompressed{file, io::find_decompressor, path}, cursor{format.open(
                                                                                   stoppable, path,
                                                                                   downstream)}
    {}

    io::FileInput file;
    io::DecodedInput decompressed;
    io::StoppableInput stoppable{decompressed};
    std::unique_ptr<RecordCursor> cursor;
};

/// What a source knows of one of its inputs.
struct InputPath {
    std::string path;
    bool is_pipe = false;
    /// Set by the first pass, so that a second one says nothing again.
    bool has_warned = false;
};

/// How a source reads all its inputs.
struct SourceOptions {
    const FileFormat& format;
    const bt2::Logger& log;
    bool follow;
    bool strict;
};

/// Sends the records of one input as one stream.
class InputStream {
public:
    /// With `opens_late`, a file is closed once its first time is known, until that is due. The
    /// stream shares its classes with `sibling`, if there is one.
    InputStream(bt2::Iterator& iterator, InputPath& input, const SourceOptions& options,
                const bt2::Downstream& downstream, bool opens_late, const InputStream* sibling);
    InputStream(const InputStream&) = delete;
    InputStream& operator=(const InputStream&) = delete;
    ~InputStream();

    /// No record will come before this time. It is negative until something is known.
    std::int64_t earliest() const { return earliest_; }
    bool has_record() const { return has_record_; }
    /// Whether the file is closed until `earliest` is due.
    bool is_postponed() const { return !open_ && earliest_ >= 0; }

    /// Gives Data if it has a record or was postponed, and otherwise Quiet or End.
    io::ReadStatus advance();
    /// Sends the record, and returns about how many bytes its message takes.
    std::size_t send();
    /// Promises, if it can, that a quiet input has no record before `time`.
    bool skip_to(std::int64_t time);
    /// Waits for a pipe to have data. Returns false if it has none, and at once for a file.
    bool wait(std::chrono::milliseconds timeout) const { return open_->file.wait(timeout); }

    /// Reads no further. The records that were read still come, and then End.
    void stop();
    /// Ends the stream, and says what the user should know about the input.
    void close();
    /// Starts the same stream again.
    void rewind();

    bool is_pipe() const { return input_.is_pipe; }
    std::uint64_t position() const { return open_ ? open_->file.position() : 0; }
    bt2::StreamWriter& writer() { return writer_; }

private:
    void warn();

    InputPath& input_;
    const SourceOptions& options_;
    bt2::Downstream downstream_;
    bool opens_late_;
    bt2::StreamWriter writer_;
    std::optional<OpenInput> open_;

    std::int64_t earliest_ = -1;
    std::uint64_t record_count_ = 0;
    bool has_record_ = false;
    bool has_declared_ = false;
    bool is_stopping_ = false;
};

} // namespace babelcall::components
