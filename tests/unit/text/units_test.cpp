#include <gtest/gtest.h>

#include "text/units.hpp"
#include "text/widths.hpp"

namespace babelcall::text {
namespace {

TEST(Units, DurationsHaveThreeDigitsEvenWhereTheyRoundUp)
{
    EXPECT_EQ(human_duration(999), "999 ns");
    EXPECT_EQ(human_duration(1'234), "1.23 us");
    EXPECT_EQ(human_duration(9'996), "10.0 us");
    EXPECT_EQ(human_duration(999'600), "1.00 ms");
    EXPECT_EQ(human_duration(3'600'000'000'000), "3600 s");
}

TEST(Units, SizesCountsAndShares)
{
    EXPECT_EQ(human_bytes(1536), "1.50 KiB");
    EXPECT_EQ(human_count(999), "999");
    EXPECT_EQ(human_count(1'234'567), "1,234,567");
    EXPECT_EQ(human_share(1, 3), "33.3%");
    EXPECT_EQ(human_share(0, 0), "0.0%");
}

TEST(Columns, WideAndCombiningCharactersCountAsTheyShow)
{
    EXPECT_EQ(columns_of("e\u0301ж計🐍"), 6);
}

TEST(Columns, ElisionKeepsBothEndsAndWholeCharacters)
{
    EXPECT_EQ(elide("abcdefg", 7), "abcdefg");
    EXPECT_EQ(elide("abcdefgh", 7), "abcd…gh");
    EXPECT_EQ(elide("一二三四五六", 8), "一二…六");
    EXPECT_EQ(elide("abc", 0), "…");
}

} // namespace
} // namespace babelcall::text
