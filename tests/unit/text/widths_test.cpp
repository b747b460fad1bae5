#include <gtest/gtest.h>

#include "text/widths.hpp"

namespace babelcall::text {
namespace {

TEST(Widths, FollowUnicodeInEveryScript)
{
    EXPECT_EQ(columns_of("abc é…"), 6);
    EXPECT_EQ(columns_of("漢字"), 4);
    // A wide symbol outside the emoji blocks, and a Thai letter with two marks above it.
    EXPECT_EQ(columns_of("\u231b"), 2);
    EXPECT_EQ(columns_of("\u0e17\u0e35\u0e48"), 1);
}

} // namespace
} // namespace babelcall::text
