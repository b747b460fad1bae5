#include "bt2/sink.hpp"

#include "bt2/error.hpp"
#include "io/output.hpp"

namespace babelcall::bt2 {
namespace {

bt_self_component_sink* as_sink(bt_self_component* self)
{
    return reinterpret_cast<bt_self_component_sink*>(self);
}

} // namespace

Sink::Sink(const Setup& setup) : Component{setup}
{
    if (bt_self_component_sink_add_input_port(as_sink(raw()), "in", nullptr, nullptr) < 0) {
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
    bt_message_iterator* iterator = nullptr;
    if (bt_message_iterator_create_from_sink_component(as_sink(raw()), port, &iterator) < 0) {
        throw LibraryError{"Cannot start reading the input"};
    }
    upstream_.emplace(Owned<bt_message_iterator>::adopt(iterator));
}

Flow Sink::consume()
{
    running_ = true;
    try {
        const Flow flow = upstream_->read([this](Message message) { on_message(message); });
        if (flow == Flow::Idle) {
            on_idle();
        } else if (flow == Flow::End) {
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
    // Babeltrace tells a sink nothing when it is interrupted: it just stops calling it.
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
