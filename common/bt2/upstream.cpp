#include "bt2/upstream.hpp"

#include "bt2/error.hpp"

namespace babelcall::bt2 {

Flow Upstream::fetch(Batch& batch)
{
    std::uint64_t count = 0;
    switch (bt_message_iterator_next(iterator_->raw(), &batch.messages, &count)) {
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_OK:
        batch.count = count;
        return Flow::More;
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_AGAIN:
        return Flow::Idle;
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
