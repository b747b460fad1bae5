#pragma once

#include <deque>
#include <optional>
#include <span>

#include "components/input_queue.hpp"
#include "components/quiet_inputs.hpp"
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
    bt2::Flow produce() override;
    bool seek_beginning() override;

    void start();
    bt2::Flow send_records();
    void send_first_record();
    void close_first();

    const SourceOptions& options_;
    std::deque<InputStream> streams_;
    InputQueue queue_;
    QuietInputs quiet_;
    /// Of the last message.
    std::int64_t time_ = 0;
    std::size_t batch_bytes_ = 0;
    std::size_t large_batch_count_ = 0;

    std::optional<io::ProgressBar> progress_;
    std::uint64_t closed_bytes_ = 0;
    std::uint64_t bytes_since_progress_ = 0;

    bool has_pipe_ = false;
    bool must_replay_ = false;
    bool is_stopping_ = false;
    std::exception_ptr failure_;
};

} // namespace babelcall::components
