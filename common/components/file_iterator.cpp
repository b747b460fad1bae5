#include "components/file_iterator.hpp"

#include <algorithm>
#include <filesystem>

#include <absl/time/clock.h>
#include <unistd.h>

namespace babelcall::components {
namespace {

/// How late a followed file's record may be written without being moved in time.
constexpr absl::Duration greatest_write_delay = absl::Milliseconds(700);
constexpr std::uint64_t bytes_per_progress = 256 << 10;
/// Opening late reads a file's start twice, which pays only when there are more inputs than this.
constexpr std::size_t few_inputs = 4;
/// A batch of Austin's deepest stacks stays under this.
constexpr std::size_t greatest_batch_bytes = std::size_t{16} << 20;

} // namespace

FileIterator::FileIterator(const bt2::IteratorSetup& setup, std::span<InputPath> inputs,
                           const SourceOptions& options)
    : Iterator{setup}, options_{options}
{
    const bool opens_late = std::max(inputs.size(), downstream().own_port_count) > few_inputs;
    bt2::Downstream of_streams = downstream();
    of_streams.is_muxed |= inputs.size() > 1;
    std::uint64_t total_bytes = 0;
    for (InputPath& input : inputs) {
        streams_.emplace_back(*this, input, options, of_streams, opens_late,
                              streams_.empty() ? nullptr : &streams_.front());
        has_pipe_ |= input.is_pipe;
        std::error_code error;
        const std::uint64_t size = std::filesystem::file_size(input.path, error);
        total_bytes += error ? 0 : size;
    }
    keep_for_replay(has_pipe_);
    start();

    const bool prints = downstream().may_print && io::may_reach_terminal(STDOUT_FILENO);
    if (!prints && options.log.shows_notes() && !options.log.shows_info() && !options.follow) {
        progress_.emplace(inputs.size() == 1 ? inputs[0].path
                                             : fmt::format("{} files", inputs.size()),
                          has_pipe_ ? 0 : total_bytes);
    }
}

void FileIterator::start()
{
    queue_ = {};
    for (InputStream& stream : streams_) {
        stream.rewind();
        queue_.add(stream);
    }
    time_ = 0;
    closed_bytes_ = 0;
    failure_ = nullptr;
}

bool FileIterator::seek_beginning()
{
    quiet_.note_seek();
    must_replay_ = has_pipe_;
    if (!has_pipe_) {
        start();
    }
    return true;
}

bt2::Flow FileIterator::produce()
{
    if (std::exchange(must_replay_, false)) {
        replay();
        return bt2::Flow::More;
    }
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    if (must_stop() && !std::exchange(is_stopping_, true)) {
        std::ranges::for_each(streams_, &InputStream::stop);
    }
    try {
        return send_records();
    } catch (...) {
        failure_ = std::current_exception();
    }
    // The streams end first, so that sinks which need whole packets keep everything.
    queue_.for_each([&](InputStream* stream) {
        if (stream->writer().has_begun()) {
            stream->writer().advance_to(time_);
            stream->close();
        }
    });
    return bt2::Flow::More;
}

bt2::Flow FileIterator::send_records()
{
    // A quiet file must not hold up the other inputs.
    const bool may_skip = options_.follow && (downstream().is_muxed || streams_.size() > 1);
    const std::int64_t past = may_skip ? absl::ToUnixNanos(absl::Now() - greatest_write_delay) : 0;
    batch_bytes_ = 0;
    for (bool has_sent = false; has_room() && !queue_.empty();) {
        InputStream& stream = queue_.first();
        if (stream.has_record()) {
            send_first_record();
            has_sent = true;
            continue;
        }
        const io::ReadStatus status = stream.advance();
        if (status == io::ReadStatus::End) {
            close_first();
        } else if (status == io::ReadStatus::Quiet && !(may_skip && stream.skip_to(past))) {
            return has_sent || quiet_.wait_for_pipe(stream)
                       ? bt2::Flow::More
                       : quiet_.rest(stream, time_, downstream().is_muxed);
        } else if (queue_.size() > 1) {
            queue_.reorder_first();
        } else if (stream.is_postponed() && downstream().is_muxed) {
            // The muxer asks for more only when this message is due.
            time_ = stream.earliest();
            stream.writer().open_packet(time_);
            return bt2::Flow::More;
        }
    }
    return queue_.empty() ? bt2::Flow::End : bt2::Flow::More;
}

void FileIterator::send_first_record()
{
    InputStream& stream = queue_.first();
    time_ = stream.earliest();
    const std::size_t bytes = stream.send();
    batch_bytes_ += bytes;
    if (batch_bytes_ > greatest_batch_bytes) {
        stream.writer().empty_packets(time_, muxer_batch_size / 2);
        // The trimmer has sought by now, if it is going to.
        if (constexpr std::size_t most_kept = 2; ++large_batch_count_ > most_kept) {
            keep_for_replay(false);
        }
    }
    quiet_.note_record();
    if (progress_ && (bytes_since_progress_ += bytes + 1) >= bytes_per_progress) {
        bytes_since_progress_ = 0;
        progress_->update(closed_bytes_ + stream.position());
    }
}

void FileIterator::close_first()
{
    InputStream& stream = queue_.take_first();
    closed_bytes_ += stream.position();
    if (queue_.empty()) {
        progress_.reset();
    }
    stream.close();
}

} // namespace babelcall::components
