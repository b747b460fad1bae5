#pragma once

#include <cstdint>

// The numbers that Perfetto's perfetto_trace.proto gives to the fields and values that we use.
namespace babelcall::plugin::perfetto {

namespace trace {
enum : std::uint8_t { Packet = 1 };
}
namespace packet {
enum : std::uint8_t {
    ClockSnapshot = 6,
    Timestamp = 8,
    SequenceId = 10,
    TrackEvent = 11,
    InternedData = 12,
    SequenceFlags = 13,
    ClockId = 58,
    Defaults = 59,
    TrackDescriptor = 60
};
enum : std::uint8_t { StateCleared = 1 };
} // namespace packet
namespace clock {
enum : std::uint8_t { Clocks = 1 };
enum : std::uint8_t { Id = 1, Timestamp = 2, IsIncremental = 3 };
enum : std::uint8_t { Boot = 6, FirstOfSequence = 64 };
} // namespace clock
namespace track {
enum : std::uint8_t { Uuid = 1, Name = 2, Process = 3, Thread = 4, Parent = 5, Counter = 8 };
enum : std::uint8_t { Pid = 1, Tid = 2, ThreadName = 5, ProcessName = 6 };
enum : std::uint8_t { Unit = 3, Bytes = 3 };
} // namespace track
namespace event {
enum : std::uint8_t {
    CategoryId = 3,
    Annotation = 4,
    Type = 9,
    NameId = 10,
    Track = 11,
    Category = 22,
    Name = 23,
    CounterValue = 30,
    LocationId = 34
};
enum : std::uint8_t { Begin = 1, End = 2, Instant = 3, Counter = 4 };
} // namespace event
namespace annotation {
enum : std::uint8_t { Number = 3, Text = 6, Name = 10 };
}
namespace interned {
enum : std::uint8_t { Category = 1, Name = 2, Location = 4 };
enum : std::uint8_t { Id = 1, Text = 2, File = 2, Function = 3, Line = 4 };
} // namespace interned

} // namespace babelcall::plugin::perfetto
