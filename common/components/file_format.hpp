#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "bt2/stream_writer.hpp"
#include "bt2/topology.hpp"
#include "io/input.hpp"

namespace babelcall::components {

/// One pass over one input, record by record, in time order.
class RecordCursor {
public:
    virtual ~RecordCursor() = default;

    /// Gives Data, Quiet or End.
    virtual io::ReadStatus advance() = 0;
    /// Of the current record, in nanoseconds since the Unix epoch.
    virtual std::int64_t time() const = 0;

    /// Declares event classes and environment. Called at the first record, or at the end.
    virtual void declare(bt2::StreamWriter& stream) const = 0;
    /// Sends the current record.
    virtual void send(bt2::StreamWriter& stream) = 0;
    /// How many of the input's records the current one stands for.
    virtual std::uint64_t record_count() const = 0;
    /// About how many bytes the current record takes as a message.
    virtual std::size_t message_size() const = 0;

    /// Promises, if it can, that no record will come before `time`.
    virtual bool skip_to(std::int64_t time) = 0;
    /// Decodes the rest on a second thread, and returns whether it does. The input must never be
    /// quiet.
    virtual bool read_ahead() = 0;
    /// Ends the reading, and returns what the user should know about it.
    virtual std::vector<std::string> finish() = 0;
};

/// A file format with its options: all that a FileSource lacks.
class FileFormat {
public:
    virtual ~FileFormat() = default;

    /// Whether its files, or its options, say when the records arose.
    virtual bool has_dates() const { return true; }
    /// `input` is decompressed already.
    virtual std::unique_ptr<RecordCursor> open(io::Input& input, const std::string& path,
                                               const bt2::Downstream& downstream) const = 0;
};

} // namespace babelcall::components
