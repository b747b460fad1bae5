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

Flow Upstream::fetch(Batch& batch)
{
    if (is_cut_off()) {
        return Flow::End;
    }
    std::uint64_t count = 0;
    switch (bt_message_iterator_next(iterator_->raw(), &batch.messages, &count)) {
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_OK:
        batch.count = count;
        return Flow::More;
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_AGAIN:
        return stopping_since_ ? Flow::End : Flow::Idle;
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_END:
        return Flow::End;
    default:
        throw LibraryError{"Cannot get the next messages"};
    }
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
    const auto result = bt_message_iterator_seek_beginning(iterator_->raw());
    if (result < 0) {
        throw LibraryError{"Cannot seek to the beginning of the input"};
    }
    return result == BT_MESSAGE_ITERATOR_SEEK_BEGINNING_STATUS_OK;
}

} // namespace babelcall::bt2
