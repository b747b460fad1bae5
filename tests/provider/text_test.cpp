#include "capture.hpp"

#include <babelcall/call.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>
#include <iconv.h>
#include <random>
#include <sys/mman.h>

using namespace std::string_literals;

namespace {

std::string cleaned(const std::string& bytes)
{
    std::vector<char> value(BABELCALL_VALUE_SIZE);
    const std::size_t size = babelcall_copy_value(value.data(), bytes.data(), bytes.size());
    EXPECT_EQ(size, std::strlen(value.data()));
    return value.data();
}

/// The number of characters by the C library's decoder, or -1 if it rejects the text.
long character_count(std::string text)
{
    iconv_t decoder = iconv_open("UTF-32LE", "UTF-8");
    std::vector<char> wide(4 * text.size() + 4);
    char* input = text.data();
    char* output = wide.data();
    std::size_t input_left = text.size();
    std::size_t output_left = wide.size();
    iconv(decoder, &input, &input_left, &output, &output_left);
    iconv_close(decoder);
    return input_left == 0 ? (output - wide.data()) / 4 : -1;
}

TEST(Text, KeepsTwoHundredCharactersOfAnyWidth)
{
    for (const char* character : {"a", "é", "€", "😀"}) {
        EXPECT_EQ(cleaned(repeated(character, 200)), repeated(character, 200));
        EXPECT_EQ(cleaned(repeated(character, 201)), repeated(character, 200) + "…");
    }
    EXPECT_EQ(cleaned(""), "");
}

TEST(Text, EscapesNulAndInvalidBytes)
{
    EXPECT_EQ(cleaned("a\0b"s), "a�x00b");
    EXPECT_EQ(cleaned("in the\0middle of words"s), "in the�x00middle of words");
    EXPECT_EQ(cleaned("caf\xe9!"), "caf�xe9!");
    EXPECT_EQ(cleaned("\xe2\x82"), "�xe2�x82");
    EXPECT_EQ(cleaned("\xc0\xaf"), "�xc0�xaf");
    EXPECT_EQ(cleaned("\xed\xa0\x80"), "�xed�xa0�x80");
    EXPECT_EQ(cleaned("\xf4\x90\x80\x80"), "�xf4�x90�x80�x80");
}

TEST(Text, NeverCutsInsideAnEscape)
{
    EXPECT_EQ(cleaned(repeated("a", 196) + "\xff"), repeated("a", 196) + "�xff");
    EXPECT_EQ(cleaned(repeated("a", 197) + "\xff"), repeated("a", 197) + "…");
}

TEST(Text, AnyBytesGiveShortValidTextAndValidTextIsKept)
{
    constexpr std::array<unsigned char, 16> edges{0x00, 0x41, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0,
                                                  0xbf, 0xc1, 0xc2, 0xe0, 0xed, 0xf0, 0xf4, 0xf5};
    std::mt19937 random{1};
    for (int round = 0; round < 20000; ++round) {
        std::string bytes(random() % (round % 50 == 0 ? 900 : 5), ' ');
        for (char& byte : bytes) {
            byte = static_cast<char>(edges.at(random() % edges.size()));
        }
        const std::string text = cleaned(bytes);
        const long count = character_count(text);
        ASSERT_TRUE(count >= 0 && count <= 201) << testing::PrintToString(bytes);
        const bool valid = character_count(bytes) >= 0 && bytes.find('\0') == std::string::npos;
        ASSERT_EQ(text == bytes, valid) << testing::PrintToString(bytes);
    }
}

#define FORMATTED(...)                                                                             \
    [&] {                                                                                          \
        std::vector<char> value(BABELCALL_VALUE_SIZE);                                             \
        babelcall_format_value(value.data(), " " __VA_ARGS__);                                     \
        return std::string{value.data()};                                                          \
    }()

#define EXPECT_AS_PRINTF(...)                                                                      \
    do {                                                                                           \
        std::array<char, 200> expected{};                                                          \
        std::snprintf(expected.data(), expected.size(), __VA_ARGS__);                              \
        EXPECT_EQ(FORMATTED(__VA_ARGS__), expected.data());                                        \
    } while (false)

TEST(Format, AgreesWithPrintf)
{
    EXPECT_AS_PRINTF("%d %i %d %d %d", 0, -1, 10, INT_MIN, INT_MAX);
    EXPECT_AS_PRINTF("%ld %lld %zd", LONG_MIN, LLONG_MIN, ssize_t{-5});
    EXPECT_AS_PRINTF("%u %lu %llu %zu", UINT_MAX, ULONG_MAX, ULLONG_MAX, SIZE_MAX);
    EXPECT_AS_PRINTF("100%% %s%s%%", "sûr", "");
    EXPECT_AS_PRINTF("%d %s %5.2f %#x %c %p", 1, "two", 3.0, 4U, '5', static_cast<void*>(this));
    EXPECT_AS_PRINTF("%.*s %hhd %05d %ls", 2, "abc", static_cast<signed char>(-3), 42, L"wide");
    EXPECT_AS_PRINTF("%2$d %1$d", 1, 2);
    EXPECT_AS_PRINTF("%p %p %p", static_cast<void*>(this), static_cast<void*>(nullptr), MAP_FAILED);
}

TEST(Format, WritesNumbersOfEveryLength)
{
    unsigned long long power = 1;
    for (int digits = 1; digits <= 20; ++digits, power *= 10) {
        EXPECT_AS_PRINTF("%llu %llu %llu", power - 1, power, power + 7);
    }
}

TEST(Format, CutsAndEscapesWithAnyConversion)
{
    for (const char* character : {"a", "€", "😀"}) {
        const std::string text = repeated(character, 5000);
        EXPECT_EQ(FORMATTED("%s%d", text.c_str(), 1), repeated(character, 200) + "…");
        EXPECT_EQ(FORMATTED("%s%x", text.c_str(), 1U), repeated(character, 200) + "…");
        EXPECT_EQ(FORMATTED("%x%s", 1U, text.c_str()), "1" + repeated(character, 199) + "…");
    }
    const std::string almost_full = repeated("a", 198);
    EXPECT_EQ(FORMATTED("%s%d", almost_full.c_str(), 12), almost_full + "12");
    EXPECT_EQ(FORMATTED("%s%d", almost_full.c_str(), 123), almost_full + "12…");
    EXPECT_EQ(FORMATTED("%s", "\xff"), "�xff");
    EXPECT_EQ(FORMATTED("a%cb", '\0'), "a�x00b");
}

TEST(Format, SurvivesANullString)
{
    const char* volatile absent = nullptr;
    EXPECT_EQ(FORMATTED("%s", absent), "(null)");
}

TEST(Format, KeepsErrnoWhenPrintfFails)
{
    errno = ENOENT;
    EXPECT_EQ(FORMATTED("%ls", L"\xd800"), "<unprintable>");
    EXPECT_EQ(errno, ENOENT);
}

} // namespace
