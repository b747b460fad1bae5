#pragma once

#include <cstdint>
#include <string_view>

#include "base/digits.hpp"

// The `babelcall:batch` event, as doc/batches.md has it.
namespace babelcall::batch {

inline constexpr const char* event_name = "babelcall:batch";
inline constexpr std::uint64_t latest_version = 2;
inline constexpr std::size_t most_bytes = 65535;

/// The fields of one event, with its clock values as nanoseconds.
struct Event {
    std::uint64_t version = latest_version;
    std::uint64_t pid = 0;
    std::uint64_t tid = 0;
    std::string_view thread_name;
    std::uint64_t program = 0;
    std::uint64_t writer = 0;
    std::uint64_t first_record = 0;
    std::uint64_t record_count = 0;
    std::int64_t begin_time = 0;
    std::int64_t end_time = 0;
    std::string_view records;
    // Only version 1 has these. Later ones count in nanoseconds.
    std::uint64_t begin_ticks = 0;
    std::uint64_t end_ticks = 0;

    /// Whether it holds the recorder's own notes, and not a thread's calls.
    bool has_notes() const { return version == latest_version && writer == 0; }
};

/// An item of `records` starts with four times its index, plus one of these.
enum class ItemKind : std::uint8_t {
    Entry,
    Exit,
    /// A function's exit that has an outcome, or the exit of a mark that another writer entered.
    OtherExit,
    Definition,
};

/// The index of a definition.
enum class Definition : std::uint8_t {
    Object,
    Function,
    Mark,
    FormattedMark,
    Lane,
    CallLine,
    FunctionWithValues,
    Omission
};

inline void append_definition(std::string& records, Definition definition)
{
    base::append_number(records, static_cast<unsigned>(definition) * 4 +
                                     static_cast<unsigned>(ItemKind::Definition));
}

} // namespace babelcall::batch
