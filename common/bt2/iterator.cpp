#include "bt2/iterator.hpp"

#include <algorithm>

#include "bt2/error.hpp"

namespace babelcall::bt2 {

Flow Iterator::next(bt_message_array_const messages, std::uint64_t capacity, std::uint64_t& count)
{
    next_slot_ = messages;
    for (room_ = capacity; room_ > 0 && !backlog_.empty(); backlog_.pop_front()) {
        enqueue(std::move(backlog_.front()));
    }
    try {
        // With a message in hand, do not ask again: the answer might be long in coming.
        for (bool more = !ended_ && !failure_; more && room_ == capacity;) {
            const Flow flow = produce();
            ended_ = flow == Flow::End;
            more = flow == Flow::More && (downstream_.has_own_sink || !is_interrupted());
        }
    } catch (...) {
        failure_ = std::current_exception();
    }
    count = capacity - std::exchange(room_, 0);
    if (count > 0) {
        return Flow::More;
    }
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    return ended_ ? Flow::End : Flow::Idle;
}

bool Iterator::restart()
{
    backlog_.clear();
    failure_ = nullptr;
    ended_ = false;
    return seek_beginning();
}

void Iterator::keep_for_replay(bool keeps)
{
    can_replay_ = keeps;
    first_messages_.clear();
}

void Iterator::keep(const Shared<Message>& message)
{
    // The trimmer reads a batch or two before it seeks.
    constexpr std::size_t most_kept_messages = 256;
    first_messages_.push_back(message);
    if (first_messages_.size() > most_kept_messages) {
        keep_for_replay(false);
    }
}

void Iterator::replay()
{
    for (const auto& message : first_messages_) {
        enqueue(message);
    }
}

std::size_t Producer::port_index(bt_self_component_port_output* port) const
{
    return static_cast<std::size_t>(std::find(ports_.begin(), ports_.end(), port) - ports_.begin());
}

void Source::add_port(const std::string& name, Role role)
{
    auto* const self = reinterpret_cast<bt_self_component_source*>(raw());
    if (bt_self_component_source_add_output_port(self, name.c_str(), own_port_mark(role),
                                                 &ports_.emplace_back()) < 0) {
        throw LibraryError{"Cannot add an output port"};
    }
}

Filter::Filter(const Setup& setup, Role role) : Producer{setup}
{
    auto* const self = reinterpret_cast<bt_self_component_filter*>(raw());
    if (bt_self_component_filter_add_input_port(self, "in", own_port_mark(role), &input_) < 0 ||
        bt_self_component_filter_add_output_port(self, "out", own_port_mark(role),
                                                 &ports_.emplace_back()) < 0) {
        throw LibraryError{"Cannot add the ports"};
    }
}

Upstream Filter::open_input(const Iterator& reader) const
{
    const bt_port_input* const port = bt_self_component_port_input_as_port_input(input_);
    if (!bt_port_is_connected(bt_port_input_as_port_const(port))) {
        throw LibraryError{"The input port is not connected"};
    }
    const auto open = [this, &reader] {
        bt_message_iterator* iterator = nullptr;
        if (bt_message_iterator_create_from_message_iterator(reader.raw(), input_, &iterator) < 0) {
            throw LibraryError{"Cannot start reading the input"};
        }
        return Owned<bt_message_iterator>::adopt(iterator);
    };
    return Upstream{open, look_upstream(port), [&reader] { return reader.must_stop(); }};
}

} // namespace babelcall::bt2
