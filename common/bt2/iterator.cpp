#include "bt2/iterator.hpp"

#include <algorithm>

#include "bt2/error.hpp"

namespace babelcall::bt2 {

Flow Iterator::next(bt_message_array_const messages, std::uint64_t capacity, std::uint64_t& count)
{
    next_slot_ = messages;
    for (room_ = capacity; room_ > 0 && !backlog_.empty(); backlog_.pop_front()) {
        send(std::move(backlog_.front()));
    }
    try {
        // With a message in hand, do not ask again: the answer might be long in coming.
        for (bool more = !ended_ && !failure_; more && room_ == capacity;) {
            const Flow flow = produce();
            ended_ = flow == Flow::End;
            more = flow == Flow::More && (room_ < capacity || !is_interrupted());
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

std::size_t Producer::port_index(bt_self_component_port_output* port) const
{
    return static_cast<std::size_t>(std::find(ports_.begin(), ports_.end(), port) - ports_.begin());
}

void Source::add_port(const std::string& name)
{
    auto* const self = reinterpret_cast<bt_self_component_source*>(raw());
    if (bt_self_component_source_add_output_port(self, name.c_str(), nullptr,
                                                 &ports_.emplace_back()) < 0) {
        throw LibraryError{"Cannot add an output port"};
    }
}

Filter::Filter(const Setup& setup) : Producer{setup}
{
    auto* const self = reinterpret_cast<bt_self_component_filter*>(raw());
    if (bt_self_component_filter_add_input_port(self, "in", nullptr, &input_) < 0 ||
        bt_self_component_filter_add_output_port(self, "out", nullptr, &ports_.emplace_back()) <
            0) {
        throw LibraryError{"Cannot add the ports"};
    }
}

Upstream Filter::open_input(const Iterator& reader) const
{
    if (!bt_port_is_connected(
            bt_port_input_as_port_const(bt_self_component_port_input_as_port_input(input_)))) {
        throw LibraryError{"The input port is not connected"};
    }
    bt_message_iterator* iterator = nullptr;
    if (bt_message_iterator_create_from_message_iterator(reader.raw(), input_, &iterator) < 0) {
        throw LibraryError{"Cannot start reading the input"};
    }
    return Upstream{Owned<bt_message_iterator>::adopt(iterator)};
}

} // namespace babelcall::bt2
