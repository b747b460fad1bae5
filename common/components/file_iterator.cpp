#include "components/file_iterator.hpp"

#include <filesystem>

#include <absl/time/clock.h>
#include <unistd.h>

#include "io/read_ahead.hpp"
#include "text/clean.hpp"

namespace babelcall::components {
namespace {

using namespace std::chrono_literals;

/// How late a followed file's record may be written without being moved in time.
constexpr absl::Duration greatest_write_delay = absl::Milliseconds(700);
constexpr std::uint64_t records_per_progress = 4096;
constexpr std::uint64_t records_before_second_thread = 4096;

std::string trace_name(const std::string& path)
{
    return text::clean(std::filesystem::path{path}.filename().native());
}

} // namespace

FileIterator::FileIterator(const bt2::IteratorSetup& setup, const FileFormat& format,
                           const bt2::Logger& log, Options options)
    : Iterator{setup}, format_{format}, log_{log}, options_{std::move(options)},
      is_pipe_{io::is_pipe(options_.path)}, stream_{*this, trace_name(options_.path),
                                                    text::clean(options_.path)}
{
    if (is_pipe_) {
        stream_.keep_first_messages();
    }
}

FileIterator::~FileIterator()
{
    try {
        // After an interruption, or when --end stopped the reading.
        warn();
    } catch (...) {
        return;
    }
}

bool FileIterator::seek_beginning()
{
    has_sought_ = true;
    must_replay_ = is_pipe_;
    if (!is_pipe_) {
        input_.reset();
        record_count_ = 0;
        stream_.rewind();
        has_ended_ = false;
        failure_ = nullptr;
    }
    return true;
}

bt2::Flow FileIterator::produce()
{
    if (std::exchange(must_replay_, false)) {
        for (const auto& message : stream_.first_messages()) {
            send(message);
        }
        return bt2::Flow::More;
    }
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    if (has_ended_) {
        return bt2::Flow::End;
    }
    try {
        return send_records();
    } catch (...) {
        failure_ = std::current_exception();
    }
    // The stream ends first, so that sinks which need whole packets keep everything.
    if (has_declared_) {
        close();
    }
    return bt2::Flow::More;
}

bt2::Flow FileIterator::send_records()
{
    if (!input_) {
        input_.emplace(format_, options_.path, options_.follow);
        log_.info("Reading `{}`", options_.path);
        const bool prints = options_.downstream.may_print && io::may_reach_terminal(STDOUT_FILENO);
        if (!prints && log_.shows_notes() && !log_.shows_info() && !options_.follow) {
            progress_.emplace(options_.path, input_->file.size());
        }
    }
    RecordCursor& cursor = *input_->cursor;
    for (bool has_sent = false; has_room(); has_sent = true) {
        const io::ReadStatus status = cursor.advance();
        if (status == io::ReadStatus::Quiet) {
            return has_sent || wait_for_pipe() ? bt2::Flow::More : rest();
        }
        declare();
        if (status == io::ReadStatus::End) {
            close();
            break;
        }
        cursor.send(stream_);
        if (++record_count_ == records_before_second_thread && input_->file.is_regular() &&
            !options_.follow && io::has_spare_processor()) {
            cursor.read_ahead();
        }
        if (record_count_ % records_per_progress == 0 && progress_) {
            progress_->update(input_->file.position());
        }
    }
    return bt2::Flow::More;
}

/// Babeltrace sleeps for 100 ms after an idle answer, so a busy pipe must not give one.
bool FileIterator::wait_for_pipe()
{
    // An idle answer would make a seek in progress start over, which a pipe cannot do.
    if (is_pipe_ && has_sought_) {
        input_->file.wait(100ms);
        return true;
    }
    // A trickle gives one now and then, so that sinks flush.
    constexpr std::uint64_t trickle_bytes = std::uint64_t{256} * 1024;
    if (const auto now = Clock::now(); now - rested_at_ > 500ms) {
        rested_at_ = now;
        const std::uint64_t position = input_->file.position();
        if (position - std::exchange(position_at_rest_, position) < trickle_bytes &&
            has_declared_) {
            return false;
        }
    }
    return input_->file.wait(100ms);
}

bt2::Flow FileIterator::rest()
{
    stream_.close_packet();
    if (options_.follow && options_.downstream.is_muxed) {
        // Promise in steps, or the muxer would ask again at once and never sleep.
        const absl::Time promise = absl::Now() - greatest_write_delay;
        const std::int64_t time = absl::ToUnixNanos(promise);
        if (promise - absl::FromUnixNanos(stream_.time()) > absl::Milliseconds(50) &&
            input_->cursor->skip_to(time)) {
            stream_.inactivity(time);
        }
    }
    return bt2::Flow::Idle;
}

void FileIterator::declare()
{
    if (!has_declared_) {
        input_->cursor->declare(stream_);
        has_declared_ = true;
    }
}

void FileIterator::close()
{
    has_ended_ = true;
    stream_.end();
    progress_.reset();
    warn();
    log_.info("Read {} records from `{}`", record_count_, options_.path);
    input_.reset();
}

void FileIterator::warn()
{
    if (!input_ || std::exchange(options_.has_warned, true)) {
        return;
    }
    const std::vector<std::string> warnings = input_->cursor->finish();
    if (input_->decompressed.was_cut_short()) {
        log_.warning("`{}` was cut short: its compressed data ends early", options_.path);
    }
    for (const std::string& warning : warnings) {
        log_.warning("{}", warning);
    }
}

} // namespace babelcall::components
