#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "formats/ouroboros/records.hpp"
#include "formats/ouroboros/time_reader.hpp"

namespace babelcall::ouroboros {

/// The keys of every kind of record, named as in the file.
enum class Key : std::uint8_t {
    P,
    T,
    Id,
    Ci,
    Th,
    Fn,
    A,
    K,
    R,
    X,
    D,
    Dep,
    Ca,
    Cmd,
    Rc,
    Out,
    Err,
    Unknown
};

/// The values of one JSON object, all as text. A null counts as absent.
class Fields {
public:
    void clear()
    {
        present_ = 0;
        command = {};
    }

    void set(Key key, std::string_view text)
    {
        values_[static_cast<std::size_t>(key)] = text;
        present_ |= 1U << static_cast<unsigned>(key);
    }

    bool has(Key key) const { return (present_ >> static_cast<unsigned>(key) & 1U) != 0; }
    std::string_view operator[](Key key) const
    {
        return has(key) ? values_[static_cast<std::size_t>(key)] : std::string_view{};
    }

    /// `cmd`, when it is an array.
    std::span<const std::string_view> command;

private:
    std::array<std::string_view, static_cast<std::size_t>(Key::Unknown) + 1> values_;
    std::uint32_t present_ = 0;
};

/// A record as read, before it has a place on the timeline.
struct ParsedRecord {
    template <typename Kind>
    ParsedRecord(const Kind& kind, RecordedTime recorded = {}, std::uint64_t line_offset = 0)
        : record{kind}, time{recorded}, offset{line_offset}
    {}

    Record record;
    RecordedTime time;
    /// Of its line, in all the text read so far.
    std::uint64_t offset;
    /// An exit whose `d` is a number, but negative or too great.
    bool has_impossible_duration = false;
};

inline constexpr std::string_view unreadable_time =
    "`t` is not an ISO 8601 time such as 2026-08-28T23:39:45.166; other forms, such as day-first "
    "dates, are ambiguous";
inline constexpr std::string_view time_out_of_range =
    "`t` is out of range: dates run from 1970, in UTC, to 2260";

/// Makes a record of an object's fields: Other for an unknown kind, and Malformed for a value
/// that makes no sense. The caller sets the text of those two.
void build_record(const Fields& fields, std::uint64_t line, TimeReader& times, TextBlock& block,
                  ParsedRecord& out);

} // namespace babelcall::ouroboros
