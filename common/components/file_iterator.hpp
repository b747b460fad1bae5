#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "components/input_stream.hpp"
#include "io/progress_bar.hpp"

namespace babelcall::components {

/// Sends the streams of one port's inputs, in time order.
class FileIterator final : public bt2::Iterator {
public:
    FileIterator(const bt2::IteratorSetup& setup, std::span<InputPath> inputs,
                 const SourceOptions& options);

    bool can_seek_beginning() const override { return !has_pipe_ || can_replay(); }
    bool can_seek_forward() const override { return true; }

private:
    using Clock = std::chrono::steady_clock;

    bt2::Flow produce() override;
    bool seek_beginning() override;

    void start();
    bt2::Flow send_records();
    void send_first_record();
    void reorder_first();
    void close_first();
    bool wait_for_pipe(const InputStream& stream);
    bt2::Flow rest(InputStream& stream);

    const SourceOptions& options_;
    std::deque<InputStream> streams_;
    /// A heap of those that have not ended, by earliest time and then by place in `streams_`.
    std::vector<std::pair<InputStream*, std::size_t>> queue_;
    /// Of the last message.
    std::int64_t time_ = 0;
    std::size_t batch_bytes_ = 0;
    std::size_t large_batch_count_ = 0;

    std::optional<io::ProgressBar> progress_;
    std::uint64_t closed_bytes_ = 0;
    std::uint64_t bytes_since_progress_ = 0;
    std::uint64_t record_count_ = 0;
    std::uint64_t flushed_count_ = 0;

    bool has_pipe_ = false;
    bool has_sought_ = false;
    bool must_replay_ = false;
    bool is_stopping_ = false;
    std::exception_ptr failure_;
    Clock::time_point rested_at_;
    std::uint64_t position_at_rest_ = 0;
};

} // namespace babelcall::components
