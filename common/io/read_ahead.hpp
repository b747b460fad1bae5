#pragma once

#include <array>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace babelcall::io {

/// Whether another thread of ours would find a processor to itself.
bool has_spare_processor();
/// Counts such a thread while it lives.
class WorkerScope {
public:
    WorkerScope();
    WorkerScope(const WorkerScope&) = delete;
    WorkerScope& operator=(const WorkerScope&) = delete;
    ~WorkerScope();
};

/// Leaves signals to the host program's threads.
void block_all_signals();

/// Fills blocks on a second thread, a few ahead of their reader.
template <typename Block>
class ReadAhead {
public:
    /// `fill` returns false with the last block. It must not wait for input.
    explicit ReadAhead(std::function<bool(Block&)> fill)
        : fill_{std::move(fill)}, worker_{[this] { work(); }}
    {}
    ReadAhead(const ReadAhead&) = delete;
    ReadAhead& operator=(const ReadAhead&) = delete;

    ~ReadAhead()
    {
        update([this] { must_stop_ = true; });
        worker_.join();
    }

    /// The next block, valid until the next call; null at the end. What `fill` threw is thrown
    /// after the block that it was filling.
    const Block* next()
    {
        update([this] { released_ = taken_; });
        std::unique_lock lock{mutex_};
        changed_.wait(lock, [this] { return filled_ > taken_ || has_ended_; });
        if (filled_ > taken_) {
            return &batches_[taken_++ % batches_.size()];
        }
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        return nullptr;
    }

private:
    template <typename Change>
    void update(Change change)
    {
        {
            const std::lock_guard lock{mutex_};
            change();
        }
        changed_.notify_one();
    }

    bool wait_for_room()
    {
        std::unique_lock lock{mutex_};
        changed_.wait(lock, [this] { return filled_ - released_ < batches_.size() || must_stop_; });
        return !must_stop_;
    }

    void work() noexcept
    {
        block_all_signals();
        for (bool has_more = true; has_more && wait_for_room();) {
            std::exception_ptr failure;
            try {
                has_more = fill_(batches_[filled_ % batches_.size()]);
            } catch (...) {
                has_more = false;
                failure = std::current_exception();
            }
            update([&] {
                ++filled_;
                has_ended_ = !has_more;
                failure_ = failure;
            });
        }
    }

    std::function<bool(Block&)> fill_;
    std::array<Block, 4> batches_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::size_t filled_ = 0;
    std::size_t taken_ = 0;
    std::size_t released_ = 0;
    bool has_ended_ = false;
    bool must_stop_ = false;
    std::exception_ptr failure_;

    WorkerScope scope_;
    std::thread worker_;
};

} // namespace babelcall::io
