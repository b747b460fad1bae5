#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "bt2/downstream.hpp"
#include "components/file_format.hpp"
#include "io/decoded_input.hpp"
#include "io/file_input.hpp"
#include "io/progress_bar.hpp"

namespace babelcall::components {

/// An input with the layers that turn its bytes into records.
struct OpenInput {
    OpenInput(const FileFormat& format, const std::string& path, bool follow)
        : file{path, follow},
          decompressed{file, io::find_decompressor, path}, cursor{format.open(decompressed, path)}
    {}

    io::FileInput file;
    io::DecodedInput decompressed;
    std::unique_ptr<RecordCursor> cursor;
};

/// Sends the records of one input as one stream.
class FileIterator final : public bt2::Iterator {
public:
    struct Options {
        std::string path;
        bool follow;
        bt2::Downstream downstream;
        /// Shared by the port's iterators, so that a second reading says nothing again.
        bool& has_warned;
    };

    FileIterator(const bt2::IteratorSetup& setup, const FileFormat& format, const bt2::Logger& log,
                 Options options);
    ~FileIterator() override;

    bool can_seek_beginning() const override { return !is_pipe_ || stream_.can_replay(); }
    bool can_seek_forward() const override { return true; }

private:
    using Clock = std::chrono::steady_clock;

    bt2::Flow produce() override;
    bool seek_beginning() override;

    bt2::Flow send_records();
    bool wait_for_pipe();
    bt2::Flow rest();
    void declare();
    void close();
    void warn();

    const FileFormat& format_;
    const bt2::Logger& log_;
    Options options_;
    bool is_pipe_;
    bt2::StreamWriter stream_;
    /// Open only while it is being read, since a directory may hold thousands.
    std::optional<OpenInput> input_;
    std::optional<io::ProgressBar> progress_;

    bool has_declared_ = false;
    bool has_ended_ = false;
    bool has_sought_ = false;
    bool must_replay_ = false;
    std::exception_ptr failure_;
    std::uint64_t record_count_ = 0;
    Clock::time_point rested_at_;
    std::uint64_t position_at_rest_ = 0;
};

} // namespace babelcall::components
