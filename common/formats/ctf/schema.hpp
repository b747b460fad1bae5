#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// What a trace's metadata declares. Every field is little-endian and fills whole bytes, so data
// needs no padding.
namespace babelcall::ctf {

using Uuid = std::array<std::uint8_t, 16>;

/// Gives a name to a range of an enumeration. Signed bounds are in two's complement.
struct Label {
    std::string text;
    std::uint64_t lower;
    std::uint64_t upper;
};

struct Member;

struct Type {
    enum class Kind { Integer, Real, String, Structure, Array, Sequence, Variant };

    static Type integer(unsigned bytes, bool is_signed = false, unsigned base = 10);
    static Type real(unsigned bytes);
    static Type string();
    static Type structure(std::vector<Member> members);
    static Type array(Type element, std::uint64_t length);
    static Type sequence(Type element, std::string length_field);
    static Type variant(std::vector<Member> options, std::string tag_field);

    Kind kind = Kind::Structure;
    /// 1, 2, 4 or 8: Babeltrace 1.5 reads no other aligned size.
    unsigned bytes = 0;
    bool is_signed = false;
    unsigned base = 10;
    /// Readers show an array of such bytes as a string.
    bool is_utf8 = false;
    /// An integer that has labels is an enumeration.
    std::vector<Label> labels;
    /// A structure's members, a variant's options, or the one element type of an array.
    std::vector<Member> members;
    std::uint64_t length = 0;
    /// The field that holds a sequence's length or a variant's tag.
    std::string reference;
};

struct Member {
    /// As written in the metadata. Readers drop one leading underscore.
    std::string identifier;
    Type type;
};

struct Clock {
    std::string name;
    std::string description;
    std::optional<Uuid> uuid;
    std::uint64_t frequency = 1'000'000'000;
    std::uint64_t precision = 0;
    std::int64_t offset_seconds = 0;
    std::uint64_t offset_cycles = 0;
    bool starts_at_unix_epoch = true;

    bool operator==(const Clock&) const = default;
};

/// How the packets and events of a stream begin.
struct Layout {
    bool has_clock = true;
    /// Without a clock, sequence numbers are better left out: see `packet_context_fields`.
    bool counts_packets = true;
    /// Event headers of six bytes that hold 65,535 ids, instead of four bytes and 31 ids.
    bool has_many_event_classes = false;
};

struct StreamClass {
    std::uint32_t id = 0;
    Layout layout;
    /// What `TraceWriter::add_clock` returned, if the layout has a clock.
    std::string clock;
    /// Follows the standard fields.
    std::vector<Member> packet_context;
    std::optional<Type> event_context;
};

struct EventClass {
    std::uint32_t id = 0;
    std::uint32_t stream_class_id = 0;
    std::string name;
    std::optional<int> log_level;
    std::string model_uri;
    std::optional<Type> context;
    std::optional<Type> payload;
};

struct EnvironmentEntry {
    std::string key;
    std::variant<std::int64_t, std::string> value;

    bool operator==(const EnvironmentEntry&) const = default;
};

using Environment = std::vector<EnvironmentEntry>;

} // namespace babelcall::ctf
