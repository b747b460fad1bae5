#pragma once

#include <string_view>

// A recording is a CTF trace of `babelcall:batch` events. doc/batches.md describes it.
namespace babelcall::recording {

/// The stream of all batches and notes. Each event bears the time of the latest progress, which no
/// record in it precedes. So a reader need not look ahead.
inline constexpr const char* batches_file = "batches";
/// The stream of threads' new names. Its events all bear the recording's first time.
inline constexpr const char* names_file = "names";

/// This entry of the environment repeats the trace's UUID. A copy by another CTF writer has another
/// UUID, and perhaps another layout.
inline constexpr const char* id_key = "recording";
inline constexpr std::size_t id_size = 32;
inline constexpr const char* command_key = "command";

/// With --event, the recording and LTTng's trace lie in these two directories. That trace's name is
/// the prefix and the recording's id.
inline constexpr const char* calls_directory = "calls";
inline constexpr const char* events_directory = "ust";
inline constexpr std::string_view session_prefix = "babelcall-";

} // namespace babelcall::recording
