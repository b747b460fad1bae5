#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "base/short_text.hpp"
#include "base/text_buffer.hpp"

namespace babelcall::base {
namespace {

constexpr std::size_t longest = 40;

/// Exactly as large as the text, so that the sanitizer sees any byte read or written past it.
std::vector<char> bytes_of_size(std::size_t size)
{
    std::vector<char> bytes(size);
    for (std::size_t i = 0; i < size; ++i) {
        // 0x80 and 0x01 are the bytes most easily mistaken for NUL.
        bytes[i] = "\x80\x01\xff"
                   "ab"[i % 5];
    }
    return bytes;
}

std::string_view view(const std::vector<char>& bytes)
{
    return {bytes.data(), bytes.size()};
}

TEST(ShortText, ACopyIsExactAndFindsANulAnywhere)
{
    for (std::size_t size = 0; size <= longest; ++size) {
        for (std::size_t nul = 0; nul <= size; ++nul) {
            std::vector<char> text = bytes_of_size(size);
            if (nul < size) {
                text[nul] = '\0';
            }
            std::vector<char> copy(size, '?');
            EXPECT_EQ(copy_text(copy.data(), view(text)), nul < size);
            EXPECT_EQ(copy, text);
        }
    }
}

TEST(ShortText, EveryByteCountsForEqualityAndTheHash)
{
    for (std::size_t size = 1; size <= longest; ++size) {
        const std::vector<char> text = bytes_of_size(size);
        const TextKey key{view(text)};
        EXPECT_FALSE(key == TextKey{key.text.substr(0, size - 1)});
        for (std::size_t place = 0; place < size; ++place) {
            std::vector<char> other = text;
            EXPECT_TRUE(key == TextKey{view(other)});
            EXPECT_EQ(absl::HashOf(key), absl::HashOf(TextKey{view(other)}));
            other[place] = '?';
            EXPECT_FALSE(key == TextKey{view(other)});
            EXPECT_NE(absl::HashOf(key), absl::HashOf(TextKey{view(other)}));
        }
    }
}

TEST(TextBuffer, ViewsOutliveTheirSourceWhateverWasHeldBefore)
{
    TextBuffer buffer;
    for (const std::size_t size : {0, 3, 5000, 9, 600}) {
        std::string source(size, 'a');
        std::string_view first = source;
        std::string_view second = "second";
        buffer.hold(first, second);
        source.assign(size, 'b');
        EXPECT_EQ(first, std::string(size, 'a'));
        EXPECT_EQ(second, "second");
        EXPECT_EQ(buffer.size(), size + 6);
        buffer.clear();
    }
}

} // namespace
} // namespace babelcall::base
