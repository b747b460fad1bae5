#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "formats/ctf/buffer.hpp"
#include "formats/ctf/schema.hpp"

// The binary form of packet and event headers. ctf/tsdl.cpp declares the same to readers.
namespace babelcall::ctf {

inline constexpr std::uint32_t packet_magic = 0xc1fc1fc1;
/// The magic number, the trace's UUID, and the ids of the stream's class and of the stream.
inline constexpr std::size_t packet_header_size = 4 + sizeof(Uuid) + 4 + 8;

/// What all the packets of a stream have in common.
struct StreamIdentity {
    Uuid trace_uuid{};
    std::uint32_t class_id = 0;
    std::uint64_t instance_id = 0;
    Layout layout;
};

struct PacketContext {
    /// In cycles of the stream's clock.
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::uint64_t content_bits = 0;
    std::uint64_t packet_bits = 0;
    std::uint64_t sequence_number = 0;
    /// Since the stream began.
    std::uint64_t discarded_events = 0;
};

struct PacketField {
    std::string_view name;
    std::uint64_t PacketContext::*value;
    /// Null for a field that is always there.
    bool Layout::*condition;

    bool is_in(const Layout& layout) const { return !condition || layout.*condition; }
    bool is_time() const { return condition == &Layout::has_clock; }
};

/// Each has 64 bits. Babeltrace 2.1.1 aborts on packets that have a sequence number but no times.
inline constexpr std::array packet_context_fields{
    PacketField{"timestamp_begin", &PacketContext::begin, &Layout::has_clock},
    PacketField{"timestamp_end", &PacketContext::end, &Layout::has_clock},
    PacketField{"content_size", &PacketContext::content_bits, nullptr},
    PacketField{"packet_size", &PacketContext::packet_bits, nullptr},
    PacketField{"packet_seq_num", &PacketContext::sequence_number, &Layout::counts_packets},
    PacketField{"events_discarded", &PacketContext::discarded_events, nullptr},
};

/// Appends the packet header and the standard fields of the packet context.
inline void put_packet_start(Buffer& out, const StreamIdentity& stream,
                             const PacketContext& context)
{
    out.put_integer(packet_magic, 4);
    out.put_bytes({reinterpret_cast<const char*>(stream.trace_uuid.data()), sizeof(Uuid)});
    out.put_integer(stream.class_id, 4);
    out.put_integer(stream.instance_id, 8);
    for (const PacketField& field : packet_context_fields) {
        if (field.is_in(stream.layout)) {
            out.put_integer(context.*field.value, 8);
        }
    }
}

/// LTTng's two event headers, which every reader knows well. The short form has only the low bits
/// of the time, and serves when a reader can tell the rest from the time before.
class EventHeader {
public:
    static constexpr std::uint32_t small_id_count = 31;

    explicit EventHeader(const Layout& layout)
        : has_clock_{layout.has_clock}, id_bits_{layout.has_many_event_classes ? 16U : 5U},
          time_bits_{layout.has_many_event_classes ? 32U : 27U}
    {}

    unsigned id_bits() const { return id_bits_; }
    unsigned time_bits() const { return time_bits_; }
    /// Announces the long form.
    std::uint32_t extended_id() const { return (1U << id_bits_) - 1; }

    void put(Buffer& out, std::uint32_t id, std::uint64_t time, std::uint64_t time_before) const
    {
        if (!has_clock_) {
            out.put_integer(id, 4);
        } else if (id < extended_id() && (time - time_before) >> time_bits_ == 0) {
            out.put_integer(id | time << id_bits_, (id_bits_ + time_bits_) / 8);
        } else {
            out.put_integer(extended_id(), (id_bits_ + 7) / 8);
            out.put_integer(id, 4);
            out.put_integer(time, 8);
        }
    }

private:
    bool has_clock_;
    unsigned id_bits_;
    unsigned time_bits_;
};

} // namespace babelcall::ctf
