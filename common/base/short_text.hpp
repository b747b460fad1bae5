#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include <absl/hash/hash.h>

// Ids and names are a few words long, and a call to the C library for each costs more than the
// work. These do it inline, and are right for text of any length.
namespace babelcall::base {

/// Calls `visit(offset, word)` with unsigned integers that together cover the text. They may
/// overlap.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_word(std::string_view text, Visit&& visit)
{
    const auto visit_at = [&]<typename Word>(std::size_t offset, Word word) {
        std::memcpy(&word, text.data() + offset, sizeof word);
        visit(offset, word);
    };
    const std::size_t size = text.size();
    if (size >= 8) {
        for (std::size_t offset = 0; offset < size - 8; offset += 8) {
            visit_at(offset, std::uint64_t{});
        }
        visit_at(size - 8, std::uint64_t{});
    } else if (size >= 4) {
        visit_at(0, std::uint32_t{});
        visit_at(size - 4, std::uint32_t{});
    } else if (size > 0) {
        visit_at(0, std::uint8_t{});
        visit_at(size / 2, std::uint8_t{});
        visit_at(size - 1, std::uint8_t{});
    }
}

/// Returns whether the text holds a NUL.
[[gnu::always_inline]] inline bool copy_text(char* to, std::string_view text)
{
    std::uint64_t zero_bytes = 0;
    for_each_word(text, [&]<typename Word>(std::size_t offset, Word word) {
        std::memcpy(to + offset, &word, sizeof word);
        constexpr auto ones = static_cast<Word>(0x0101'0101'0101'0101);
        zero_bytes |= static_cast<Word>((word - ones) & ~word & ones << 7);
    });
    return zero_bytes != 0;
}

[[gnu::always_inline]] inline bool is_same_text(std::string_view left, std::string_view right)
{
    if (left.size() != right.size()) {
        return false;
    }
    std::uint64_t difference = 0;
    for_each_word(left, [&]<typename Word>(std::size_t offset, Word word) {
        Word other = 0;
        std::memcpy(&other, right.data() + offset, sizeof other);
        difference |= word ^ other;
    });
    return difference == 0;
}

/// A key for Abseil's tables, alone or in a tuple. It does not own its text.
struct TextKey {
    std::string_view text;

    friend bool operator==(TextKey left, TextKey right)
    {
        return is_same_text(left.text, right.text);
    }

    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, TextKey key)
    {
        for_each_word(key.text, [&](std::size_t, std::uint64_t word) {
            hash = Hash::combine(std::move(hash), word);
        });
        return Hash::combine(std::move(hash), key.text.size());
    }
};

} // namespace babelcall::base
