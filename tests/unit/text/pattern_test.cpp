#include <gtest/gtest.h>

#include "base/error.hpp"
#include "text/pattern.hpp"

namespace babelcall::text {
namespace {

bool finds(const std::string& regex, std::string_view text)
{
    return Pattern{"function", regex, true}.matches(text);
}

// The results are those of Python's `re.search` with `re.I`.
TEST(Pattern, ReadsPythonsDialect)
{
    EXPECT_TRUE(finds(R"(^[a-z\-_]+$)", "load-all_now"));
    EXPECT_FALSE(finds(R"(^[a-z\-_]+$)", "a]b"));
    EXPECT_TRUE(finds(R"([\S])", "x"));
    EXPECT_FALSE(finds(R"([\S])", " "));
    EXPECT_TRUE(finds(R"(\Aload)", "Load_all"));
    EXPECT_FALSE(finds(R"(\Aload)", "Aload"));
    EXPECT_TRUE(finds(R"(all\Z)", "load_all"));
    EXPECT_TRUE(finds("w{2}?", "awwa"));
    EXPECT_FALSE(finds("w{2}?", "awa"));
    EXPECT_TRUE(finds("^a{,2}$", "aa"));
    EXPECT_TRUE(finds(R"(^[]\w]+$)", "a]"));
}

TEST(Pattern, LettersAreThoseOfEveryScript)
{
    EXPECT_TRUE(finds(R"(^\w+$)", "посчитать"));
    EXPECT_TRUE(finds("^[[:alpha:]_]+$", "größe_"));
    EXPECT_FALSE(finds(R"(\W)", "größe"));
    EXPECT_TRUE((Pattern{"function", "СЧИТ", false}.matches("посчитать")));
}

TEST(Pattern, PlainTextHasNoSpecialCharacters)
{
    EXPECT_TRUE((Pattern{"hide", R"(a.(\w)", false}.matches(R"(A.(\w)")));
    EXPECT_FALSE((Pattern{"hide", ".venv", false}.matches("xvenv")));
}

TEST(Pattern, WhatCannotBeReadIsRefused)
{
    for (const char* const regex : {"(", "(?=a)", R"((a)\1)", "a\\"}) {
        EXPECT_THROW(finds(regex, ""), base::Error) << regex;
    }
}

} // namespace
} // namespace babelcall::text
