#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "formats/ctf/buffer.hpp"
#include "formats/ctf/packet.hpp"
#include "formats/ctf/stream_file.hpp"

namespace babelcall::ctf {

class TraceWriter;

/// In cycles of the stream's clock; empty if unknown.
using Time = std::optional<std::uint64_t>;

/// Gathers one stream's events into packets. Calling `begin_packet` and `end_packet` is optional;
/// either way, a packet is cut in two when it grows large or is flushed.
class StreamWriter {
public:
    StreamWriter(TraceWriter& trace, const StreamClass& type, std::uint64_t id,
                 std::string_view name);

    /// `put_fields(Buffer&)` encodes the contexts and the payload. Without a clock, `time` is 0.
    template <typename PutFields>
    void write_event(std::uint32_t id, std::uint64_t time, PutFields&& put_fields)
    {
        if (!is_open_ || time < clock_ || time > loss_end_) [[unlikely]] {
            prepare_for(time);
        }
        header_.put(events_, id, time, clock_);
        put_fields(events_);
        whole_events_size_ = events_.size();
        clock_ = time;
        // A loss lasts until its packet ends, so cutting that packet would shorten it.
        if (whole_events_size_ >= full_packet_size && loss_end_ == never) [[unlikely]] {
            close(time);
        }
    }

    /// `own_context` is the encoded fields of `StreamClass::packet_context`.
    void begin_packet(Time time, std::string_view own_context);
    void end_packet(Time time);
    bool has_open_packet() const { return is_open_; }

    /// An unknown count is written as 1.
    void discard_events(std::optional<std::uint64_t> count, Time begin, Time end);
    void discard_packets(std::optional<std::uint64_t> count, Time begin, Time end);

    /// Writes the events that wait in memory, and frees that memory.
    void flush();
    /// Writes everything. `time` places a stream that had no event.
    void finish(Time time = {});

private:
    static constexpr std::size_t full_packet_size = std::size_t{256} * 1024;
    static constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

    /// A loss waits for the next packet, whose counters report it.
    struct Loss {
        std::uint64_t events = 0;
        std::uint64_t packets = 0;
        bool has_count = false;
        Time begin;
        Time events_end;
        Time packets_end;
    };

    Loss& add_loss(Time begin);
    void prepare_for(std::uint64_t time);
    void open_for_loss(std::uint64_t latest);
    void open(std::uint64_t time);
    void close(std::uint64_t time);

    TraceWriter& trace_;
    StreamFile file_;
    EventHeader header_;
    bool has_clock_;
    /// No packet can be written while this is empty.
    std::optional<std::string> own_context_;
    Buffer events_;
    /// An exception may leave half an event beyond this.
    std::size_t whole_events_size_ = 0;
    PacketContext context_;
    /// The latest time written.
    std::uint64_t clock_ = 0;
    /// When the loss of events that the open packet reports ends.
    std::uint64_t loss_end_ = never;
    std::optional<Loss> loss_;
    bool is_open_ = false;
    /// A packet began at an unknown time, and has not been opened yet.
    bool owes_packet_ = false;
    bool has_failed_ = false;
};

} // namespace babelcall::ctf
