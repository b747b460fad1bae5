#include "bt2/upstream.hpp"

#include "bt2/error.hpp"

namespace babelcall::bt2 {

bool Upstream::is_cut_off()
{
    if (!must_stop_()) {
        return false;
    }
    // In a mix, the muxer lets our messages through only as fast as the others' time advances.
    constexpr std::chrono::seconds longest_wait{1};
    const auto now = std::chrono::steady_clock::now();
    stopping_since_ = stopping_since_.value_or(now);
    return !producers_.has_own || (producers_.has_foreign && now - *stopping_since_ > longest_wait);
}

Upstream Upstream::read_again() const
{
    return Upstream{open_, producers_, must_stop_};
}

Flow Upstream::fetch()
{
    if (has_ended_ || is_cut_off()) {
        return Flow::End;
    }
    bt_message_array_const messages = nullptr;
    std::uint64_t count = 0;
    switch (bt_message_iterator_next(iterator_->raw(), &messages, &count)) {
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_OK:
        for (std::uint64_t i = 0; i < count; ++i) {
            queue_.push_back(Shared<Message>::adopt(messages[i]));
        }
        return Flow::More;
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_AGAIN:
        return stopping_since_ ? Flow::End : Flow::Idle;
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_END:
        has_ended_ = true;
        return Flow::End;
    default:
        throw LibraryError{"Cannot get the next messages"};
    }
}

Flow Upstream::refill()
{
    if (next_ >= queue_.size() - next_) {
        queue_.erase(queue_.begin(),
                     queue_.begin() + static_cast<std::ptrdiff_t>(std::exchange(next_, 0)));
    }
    if (!queue_.empty()) {
        return Flow::More;
    }
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    return fetch();
}

Message Upstream::peek(std::size_t distance)
{
    is_quiet_ = false;
    try {
        while (queue_.size() - next_ <= distance) {
            if (const Flow flow = failure_ ? Flow::End : fetch(); flow != Flow::More) {
                is_quiet_ = flow == Flow::Idle;
                return {};
            }
        }
    } catch (const LibraryError&) {
        failure_ = std::current_exception();
        return {};
    }
    return *queue_[next_ + distance];
}

bool Upstream::can_seek_beginning() const
{
    bt_bool can_seek = BT_FALSE;
    if (bt_message_iterator_can_seek_beginning(iterator_->raw(), &can_seek) < 0) {
        throw LibraryError{"Cannot tell whether the input can seek"};
    }
    return can_seek != 0;
}

bool Upstream::can_seek_forward() const
{
    return bt_message_iterator_can_seek_forward(iterator_->raw()) != 0;
}

bool Upstream::seek_beginning()
{
    queue_.clear();
    next_ = position_ = 0;
    has_ended_ = false;
    failure_ = nullptr;
    const auto result = bt_message_iterator_seek_beginning(iterator_->raw());
    if (result < 0) {
        throw LibraryError{"Cannot seek to the beginning of the input"};
    }
    return result == BT_MESSAGE_ITERATOR_SEEK_BEGINNING_STATUS_OK;
}

} // namespace babelcall::bt2
