#include "bt2/sink.hpp"

#include <algorithm>

#include <poll.h>

#include "bt2/error.hpp"
#include "bt2/host.hpp"
#include "io/output.hpp"

namespace babelcall::bt2 {
namespace {

bt_self_component_sink* as_sink(bt_self_component* self)
{
    return reinterpret_cast<bt_self_component_sink*>(self);
}

} // namespace

Sink::Sink(const Setup& setup, Role role) : Component{setup}
{
    if (bt_self_component_sink_add_input_port(as_sink(raw()), "in", own_port_mark(role), nullptr) <
        0) {
        throw LibraryError{"Cannot add the input port"};
    }
}

void Sink::connect()
{
    auto* const port = bt_self_component_sink_borrow_input_port_by_index(as_sink(raw()), 0);
    if (!bt_port_is_connected(
            bt_port_input_as_port_const(bt_self_component_port_input_as_port_input(port)))) {
        throw LibraryError{"The input port is not connected"};
    }
    const auto open = [this, port] {
        bt_message_iterator* iterator = nullptr;
        if (bt_message_iterator_create_from_sink_component(as_sink(raw()), port, &iterator) < 0) {
            throw LibraryError{"Cannot start reading the input"};
        }
        return Owned<bt_message_iterator>::adopt(iterator);
    };
    const Producers producers = look_upstream(bt_self_component_port_input_as_port_input(port));
    upstream_.emplace(open, producers, [this] { return is_interrupted(); });
    keeps_control_ = producers.has_own && is_command_line_tool();
    on_connected(producers);
}

bool Sink::is_interrupted() const
{
    return bt_self_component_sink_is_interrupted(as_sink(raw())) != 0;
}

Flow Sink::read_batch()
{
    // A source that may not give an idle answer sends a run of empty packets instead. Many
    // streams that begin or end together are no such run.
    constexpr int quiet_run = 4;
    int packets_begun = 0;
    int packets_ended = 0;
    const Flow flow = upstream_->read([&](Message message) {
        const MessageType type = message.type();
        if (type == MessageType::StreamBeginning) {
            note_stream(message.stream());
        }
        if (type == MessageType::PacketBeginning || type == MessageType::PacketEnd) {
            ++(type == MessageType::PacketEnd ? packets_ended : packets_begun);
            note_packet_bound(message);
        } else if (type != MessageType::Inactivity) {
            packets_begun = packets_ended = 0;
        }
        on_message(message);
        return true;
    });
    if (flow == Flow::Idle || std::min(packets_begun, packets_ended) >= quiet_run) {
        on_idle();
    }
    return flow;
}

/// After a Ctrl-C that comes between two calls, or while babeltrace2 sleeps, there is no further
/// call, and what is held upstream is lost. So the sink seldom returns, and does the sleeping.
Flow Sink::read_for_a_while()
{
    using Clock = std::chrono::steady_clock;
    constexpr int sleep_ms = 100;
    const auto until = Clock::now() + std::chrono::milliseconds{250};
    Flow flow = Flow::More;
    do {
        flow = read_batch();
        if (flow == Flow::Idle && keeps_control_) {
            ::poll(nullptr, 0, is_interrupted() ? 0 : sleep_ms);
            flow = Flow::More;
        }
    } while (flow != Flow::End && ((keeps_control_ && Clock::now() < until) || is_interrupted()));
    return flow;
}

Flow Sink::consume()
{
    if (has_ended_) {
        return Flow::End;
    }
    running_ = true;
    try {
        const Flow flow = read_for_a_while();
        has_ended_ = flow == Flow::End;
        if (has_ended_ && is_interrupted()) {
            finish_and_log(Ending::Interrupted);
            // End would make babeltrace2 report success.
            return Flow::Idle;
        }
        if (has_ended_) {
            running_ = false;
            finish(Ending::Complete);
        }
        return flow;
    } catch (const io::ClosedPipe&) {
        running_ = false;
        return Flow::End;
    } catch (...) {
        finish_and_log(Ending::Failed);
        throw;
    }
}

void Sink::stop() noexcept
{
    // The graph was interrupted between two calls, or was dropped before its end.
    finish_and_log(Ending::Interrupted);
}

void Sink::warn_if_incomplete(Ending ending) const
{
    if (ending != Ending::Complete) {
        log().warning("The output is incomplete: {} stopped the reading early. Calls that seem "
                      "never to return may have returned later",
                      ending == Ending::Failed ? "an error" : "an interruption");
    }
}

void Sink::finish_and_log(Ending ending) noexcept
{
    if (!std::exchange(running_, false)) {
        return;
    }
    try {
        try {
            finish(ending);
        } catch (const io::ClosedPipe&) {
            return;
        } catch (const std::exception& error) {
            log().error("{}", error.what());
        }
    } catch (...) {
        // Not even the log works, and the run is ending already.
        return;
    }
}

} // namespace babelcall::bt2
