#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "formats/mojo/wire.hpp"
#include "io/input.hpp"

namespace babelcall::mojo {

/// An event as stored. What its numbers and texts mean depends on `id`; those that the file's
/// version lacks are 0. A negative number is in two's complement.
struct RawEvent {
    EventId id;
    std::array<std::uint64_t, 7> numbers;
    std::array<std::string_view, 2> texts;
};

/// Cuts bytes into events, however the input splits them. Throws BadData
/// for what is not MOJO.
class Scanner {
public:
    explicit Scanner(io::Input& input) : input_{input} {}

    /// On Data, `event` is valid until the next call.
    io::ReadStatus next(RawEvent& event)
    {
        // Nine events in ten are frame references.
        constexpr std::ptrdiff_t longest_reference = 11;
        event_start_ = cursor_;
        if (version_ != 0 && end_ - cursor_ >= longest_reference &&
            *cursor_ == static_cast<char>(EventId::FrameReference)) {
            ++cursor_;
            event.id = EventId::FrameReference;
            if (!take_short_key(event.numbers[0])) {
                take_number(event.numbers[0]);
            }
            return io::ReadStatus::Data;
        }
        return next_of_any_kind(event);
    }

    /// 0 until the header is read.
    int version() const { return version_; }
    /// Of the event last given, or being read.
    std::uint64_t offset() const
    {
        return buffer_offset_ + static_cast<std::uint64_t>(event_start_ - buffer_.data());
    }
    bool is_inside_event() const { return cursor_ != end_; }

private:
    io::ReadStatus next_of_any_kind(RawEvent& event);
    io::ReadStatus refill();
    void check_magic(bool has_ended) const;

    // These return false when the bytes run out.
    bool take_header();
    bool take_event(RawEvent& event);
    bool take_numbers(RawEvent& event, std::size_t count);
    bool take_text(std::string_view& text);

    bool take_number(std::uint64_t& number)
    {
        const char* place = cursor_;
        if (place == end_) {
            return false;
        }
        auto byte = static_cast<unsigned char>(*place++);
        const bool is_negative = (byte & 0x40) != 0;
        std::uint64_t magnitude = byte & 0x3fU;
        for (unsigned shift = 6; (byte & 0x80) != 0; shift += 7) {
            if (place == end_) {
                return false;
            }
            byte = static_cast<unsigned char>(*place++);
            if (shift == 62 && byte > 3) {
                throw_number_too_long();
            }
            magnitude |= std::uint64_t{byte & 0x7fU} << shift;
        }
        cursor_ = place;
        number = is_negative ? 0 - magnitude : magnitude;
        return true;
    }

    /// Takes a positive number of up to eight bytes without a loop. Eight bytes must be there.
    bool take_short_key(std::uint64_t& key)
    {
        std::uint64_t word = 0;
        std::memcpy(&word, cursor_, sizeof word);
        const std::uint64_t last_bytes = ~word & 0x8080808080808080;
        if (std::endian::native != std::endian::little || last_bytes == 0 || (word & 0x40) != 0) {
            return false;
        }
        cursor_ += std::countr_zero(last_bytes) / 8 + 1;
        // Keep the number's own bytes, close the gaps between their groups of seven bits, and
        // then the gap that the sign leaves.
        word &= (last_bytes ^ (last_bytes - 1)) & 0x7f7f7f7f7f7f7f7f;
        word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
        word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
        word = (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
        key = (word & 0x3f) | (word >> 7) << 6;
        return true;
    }

    [[noreturn]] static void throw_number_too_long();

    io::Input& input_;
    std::vector<char> buffer_ = std::vector<char>(std::size_t{64} * 1024);
    const char* event_start_ = buffer_.data();
    const char* cursor_ = buffer_.data();
    const char* end_ = buffer_.data();
    std::uint64_t buffer_offset_ = 0;
    int version_ = 0;
};

} // namespace babelcall::mojo
