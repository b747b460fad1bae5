#pragma once

#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "bt2/component.hpp"
#include "bt2/upstream.hpp"

namespace babelcall::bt2 {

/// The argument of every message iterator's constructor.
struct IteratorSetup {
    bt_self_message_iterator* self;
    std::size_t port_index;
    const bt_port_output* port;
};

/// The state of one reading of one output port.
///
/// On Ctrl-C, a sink of ours goes on reading until the end, and every iterator of ours brings that
/// end forward. A source's sees `must_stop`, sends what it has read, and ends its streams. A
/// filter's need only send all that it holds when its Upstream gives End, though streams may then
/// still be open. Other sinks just stop asking.
class Iterator {
public:
    explicit Iterator(const IteratorSetup& setup)
        : self_{setup.self}, downstream_{look_downstream(setup.port)}
    {}
    Iterator(const Iterator&) = delete;
    Iterator& operator=(const Iterator&) = delete;
    virtual ~Iterator() = default;

    /// Queues a message. Any number may be sent at a time.
    void send(Shared<Message> message)
    {
        if (can_replay_) {
            keep(message);
        }
        enqueue(std::move(message));
    }

    const Downstream& downstream() const { return downstream_; }
    /// Whether the user has stopped the run, and the sink waits for what is still held.
    bool must_stop() const { return downstream_.has_own_sink && is_interrupted(); }

    bt_self_message_iterator* raw() const { return self_; }
    virtual bool can_seek_beginning() const = 0;
    virtual bool can_seek_forward() const = 0;

    // For bt2/plugin.hpp.
    Flow next(bt_message_array_const messages, std::uint64_t capacity, std::uint64_t& count);
    bool restart();

protected:
    /// Sends some messages, or none. Those sent before it throws go out ahead of the error.
    virtual Flow produce() = 0;
    /// Returns false if it must be tried again later.
    virtual bool seek_beginning() = 0;

    bool has_room() const { return room_ > 0; }
    bool is_interrupted() const { return bt_self_message_iterator_is_interrupted(self_) != 0; }

    /// For an input that cannot be read twice: keeps the first messages, so that sending them again
    /// can stand in for a seek that comes early.
    void keep_for_replay(bool keeps);
    bool can_replay() const { return can_replay_; }
    void replay();

private:
    void keep(const Shared<Message>& message);

    void enqueue(Shared<Message> message)
    {
        if (room_ > 0) {
            *next_slot_++ = message.release();
            --room_;
        } else {
            backlog_.push_back(std::move(message));
        }
    }

    bt_self_message_iterator* self_;
    Downstream downstream_;
    bt_message_array_const next_slot_ = nullptr;
    std::uint64_t room_ = 0;
    std::deque<Shared<Message>> backlog_;
    std::exception_ptr failure_;
    bool ended_ = false;
    bool can_replay_ = false;
    std::vector<Shared<Message>> first_messages_;
};

/// A component with output ports.
class Producer : public Component {
public:
    using Component::Component;

    virtual std::unique_ptr<Iterator> iterate(const IteratorSetup& setup) = 0;

    // For bt2/plugin.hpp.
    std::size_t port_index(bt_self_component_port_output* port) const;

protected:
    std::vector<bt_self_component_port_output*> ports_;
};

class Source : public Producer {
public:
    using Producer::Producer;

protected:
    void add_port(const std::string& name, Role role = Role::Plain);
};

/// A filter with the ports `in` and `out`.
class Filter : public Producer {
public:
    explicit Filter(const Setup& setup, Role role = Role::Plain);

    /// Starts a reading of the input, on behalf of one of this filter's iterators.
    Upstream open_input(const Iterator& reader) const;

private:
    bt_self_component_port_input* input_ = nullptr;
};

} // namespace babelcall::bt2
