#pragma once

#include <cstdint>
#include <string_view>

#include "formats/mojo/records.hpp"

// What the decoder and the encoder must agree on.
namespace babelcall::mojo {

inline constexpr std::string_view magic = "MOJ";
inline constexpr int latest_version = 4;

enum class EventId : std::uint8_t {
    Metadata = 1,
    Stack,
    Frame,
    InvalidFrame,
    FrameReference,
    KernelFrame,
    GarbageCollector,
    Idle,
    Time,
    Memory,
    String,
    StringReference,
    StackRepeat,
    TaskStack,
    TaskWaiter,
    RunningTask,
};

/// The format's own test, which also catches scripts that have no extension.
constexpr bool looks_native(std::string_view filename)
{
    return !filename.ends_with(".py") && !(filename.starts_with('<') && filename.ends_with('>'));
}

/// The part of a thread's previous stack that a repeat event stands for.
inline Frames repeated_part(Frames previous)
{
    while (!previous.empty() && looks_native(previous.back()->filename)) {
        previous = previous.first(previous.size() - 1);
    }
    return previous;
}

} // namespace babelcall::mojo
