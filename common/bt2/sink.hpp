#pragma once

#include <optional>

#include "bt2/component.hpp"
#include "bt2/topology.hpp"
#include "bt2/upstream.hpp"

namespace babelcall::bt2 {

/// Why no more messages will come.
enum class Ending {
    Complete,
    /// The user stopped the run.
    Interrupted,
    /// A component upstream failed, or this one refused a message.
    Failed,
};

/// A sink with one input port, `in`. Throwing io::ClosedPipe ends it quietly.
class Sink : public Component {
public:
    explicit Sink(const Setup& setup, Role role = Role::Plain);

    // For bt2/plugin.hpp.
    void connect();
    Flow consume();
    void stop() noexcept;

protected:
    virtual void on_connected(const Producers&) {}
    virtual void on_message(Message message) = 0;
    /// Comes before `on_message` gets the beginning of a stream.
    virtual void note_stream(Stream) {}
    /// Comes before `on_message` gets the beginning or the end of a packet.
    virtual void note_packet_bound(Message) {}
    /// The input is quiet: a good time to flush.
    virtual void on_idle() {}
    /// Called once, unless the graph never ran.
    virtual void finish(Ending ending) = 0;

    /// For `on_message`, to look ahead.
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): messages come only once it is connected.
    Upstream& input() { return *upstream_; }

    /// For `finish`, once an output is written.
    void warn_if_incomplete(Ending ending) const;

private:
    bool is_interrupted() const;
    Flow read_batch();
    Flow read_for_a_while();
    void finish_and_log(Ending ending) noexcept;

    std::optional<Upstream> upstream_;
    bool keeps_control_ = false;
    bool running_ = false;
    bool has_ended_ = false;
};

} // namespace babelcall::bt2
