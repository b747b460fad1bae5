#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/short_text.hpp"

// Numbers and texts packed without NUL, so that Babeltrace can carry them as a string.
// doc/batches.md has the encoding, since stored batches use it.
namespace babelcall::base {

inline constexpr std::size_t most_digits = 13;

inline char* put_number(char* end, std::uint64_t number)
{
    // Most have one digit or two, and choosing between those costs more than the byte is worth.
    *end++ = static_cast<char>('0' + 32 + number % 32);
    for (number /= 32; number >= 32; number /= 32)
        [[unlikely]]
        {
            *end++ = static_cast<char>('0' + 32 + number % 32);
        }
    *end = static_cast<char>('0' + number);
    return end + 1;
}

/// Small numbers of either sign become small unsigned ones.
constexpr std::uint64_t fold_sign(std::uint64_t number)
{
    return number << 1 ^ (0 - (number >> 63));
}

constexpr std::uint64_t unfold_sign(std::uint64_t number)
{
    return number >> 1 ^ (0 - (number & 1));
}

[[gnu::always_inline]] inline char* put_text(char* end, std::string_view text)
{
    end = put_number(end, text.size());
    copy_text(end, text);
    return end + text.size();
}

inline void append_number(std::string& out, std::uint64_t number)
{
    char digits[most_digits];
    for (const char *digit = digits, *const end = put_number(digits, number); digit < end;
         ++digit) {
        out += *digit;
    }
}

/// The text must have no NUL.
inline void append_text(std::string& out, std::string_view text)
{
    append_number(out, text.size());
    out += text;
}

/// Throws on whatever is malformed.
class Scanner {
public:
    explicit Scanner(std::string_view text, std::size_t offset = 0) : text_{text}, offset_{offset}
    {}

    std::size_t offset() const { return offset_; }
    bool at_end() const { return offset_ == text_.size(); }

    std::uint64_t number()
    {
        if (text_.size() - offset_ >= 2) {
            const unsigned low = digit_at(offset_) - 32;
            const unsigned high = digit_at(offset_ + 1);
            if ((low | high) < 32) {
                offset_ += 2;
                return high * 32 + low;
            }
        }
        return any_number();
    }

    bool flag()
    {
        const std::uint64_t value = number();
        if (value > 1) {
            throw Error{"a flag is neither 0 nor 1"};
        }
        return value == 1;
    }

    std::string_view text()
    {
        const std::uint64_t size = number();
        if (size > text_.size() - offset_) {
            throw Error{"a text runs past the end"};
        }
        offset_ += size;
        return text_.substr(offset_ - size, size);
    }

private:
    unsigned digit_at(std::size_t offset) const
    {
        return static_cast<unsigned char>(text_[offset]) - unsigned{'0'};
    }

    std::uint64_t any_number()
    {
        std::uint64_t value = 0;
        for (unsigned shift = 0;; shift += 5) {
            const unsigned digit = at_end() ? 64 : digit_at(offset_);
            if (digit >= (shift == 60 ? 16 : 64)) {
                throw Error{"a number is cut short or too large"};
            }
            ++offset_;
            value |= std::uint64_t{digit % 32} << shift;
            if (digit < 32) {
                return value;
            }
        }
    }

    std::string_view text_;
    std::size_t offset_;
};

} // namespace babelcall::base
