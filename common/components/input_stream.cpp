#include "components/input_stream.hpp"

#include <filesystem>

#include "base/error.hpp"
#include "io/read_ahead.hpp"
#include "text/clean.hpp"

namespace babelcall::components {
namespace {

constexpr std::uint64_t records_before_second_thread = 4096;

} // namespace

InputStream::InputStream(bt2::Iterator& iterator, InputPath& input, const SourceOptions& options,
                         const bt2::Downstream& downstream, bool opens_late,
                         const InputStream* sibling)
    : input_{input}, options_{options}, downstream_{downstream}, opens_late_{opens_late &&
                                                                             !options.follow},
      writer_{iterator, text::clean(std::filesystem::path{input.path}.filename().native()),
              text::clean(input.path), sibling ? &sibling->writer_ : nullptr}
{}

InputStream::~InputStream()
{
    try {
        // After an interruption, or when --end stopped the reading.
        warn();
    } catch (...) {
        return;
    }
}

io::ReadStatus InputStream::advance()
{
    if (!open_) {
        if (is_stopping_) {
            return io::ReadStatus::End;
        }
        open_.emplace(options_.format, input_.path, options_.follow, downstream_);
        options_.log.info("Reading `{}`", input_.path);
    }
    const io::ReadStatus status = open_->cursor->advance();
    if (status == io::ReadStatus::Quiet) {
        return open_->stoppable.is_stopped() ? io::ReadStatus::End : status;
    }
    if (!has_declared_) {
        open_->cursor->declare(writer_);
        has_declared_ = true;
    }
    if (status == io::ReadStatus::End) {
        if (options_.strict && open_->decompressed.has_trailing_junk()) {
            throw base::Error{"`{}` has other bytes after its gzip data", input_.path};
        }
        return status;
    }
    const bool is_first = earliest_ < 0;
    // A file may have changed while it was postponed.
    earliest_ = std::max(earliest_, open_->cursor->time());
    has_record_ = !(is_first && opens_late_ && open_->file.is_regular());
    if (is_first) {
        writer_.begin();
        writer_.advance_to(earliest_);
    }
    if (!has_record_) {
        open_.reset();
    }
    return status;
}

std::size_t InputStream::send()
{
    RecordCursor& cursor = *open_->cursor;
    has_record_ = false;
    cursor.send(writer_);
    // Now, since a second thread would overwrite the record.
    const std::size_t size = cursor.message_size();
    const std::uint64_t before =
        std::exchange(record_count_, record_count_ + cursor.record_count());
    if (before < records_before_second_thread && record_count_ >= records_before_second_thread &&
        open_->file.is_regular() && !options_.follow && io::has_spare_processor() &&
        cursor.read_ahead()) {
        options_.log.info("Decoding `{}` on a second thread", input_.path);
    }
    return size;
}

bool InputStream::skip_to(std::int64_t time)
{
    // In steps, or the muxer would ask again at once and never sleep.
    constexpr std::int64_t least_step = 50'000'000;
    if (time - earliest_ < least_step || !open_->cursor->skip_to(time)) {
        return false;
    }
    writer_.close_packet();
    earliest_ = time;
    return true;
}

void InputStream::stop()
{
    // What waits in a pipe would be lost for good, and a follower may be a moment behind.
    constexpr std::int64_t waiting_bytes = 1 << 20;
    is_stopping_ = true;
    if (open_) {
        open_->stoppable.stop_after(input_.is_pipe || options_.follow ? waiting_bytes : 0);
    }
}

void InputStream::close()
{
    writer_.end();
    warn();
    options_.log.info("Read {} records from `{}`", record_count_, input_.path);
    open_.reset();
}

void InputStream::rewind()
{
    open_.reset();
    writer_.rewind();
    earliest_ = -1;
    record_count_ = 0;
    has_record_ = false;
}

void InputStream::warn()
{
    if (!open_ || std::exchange(input_.has_warned, true)) {
        return;
    }
    const std::vector<std::string> warnings = open_->cursor->finish();
    if (open_->decompressed.was_cut_short()) {
        options_.log.warning("`{}` was cut short: its compressed data ends early", input_.path);
    }
    if (open_->decompressed.has_trailing_junk() && !options_.strict) {
        options_.log.warning("`{}` has other bytes after its gzip data, which were ignored",
                             input_.path);
    }
    for (const std::string& warning : warnings) {
        options_.log.warning("{}", warning);
    }
}

} // namespace babelcall::components
