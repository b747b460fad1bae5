#include <gtest/gtest.h>

#include "base/error.hpp"
#include "text/pattern.hpp"

namespace babelcall::text {
namespace {

bool finds(const std::string& regex, std::string_view text)
{
    return Pattern{"function", {regex}, true}.matches(text);
}

// The results follow RE2's page on its syntax.
TEST(Pattern, SyntaxIsThatOfRe2)
{
    EXPECT_TRUE(finds(R"(vector\<int\>)", "std::vector<int>::size()"));
    EXPECT_FALSE(finds(R"(\<load)", "load"));
    EXPECT_TRUE(finds(R"(^[a-z\-_]+$)", "load-all_now"));
    EXPECT_TRUE(finds(R"(\Aload_all\z)", "Load_all"));
    EXPECT_TRUE(finds("^a{,2}$", "a{,2}"));
}

TEST(Pattern, LettersOfEveryScriptMatchInEitherCase)
{
    EXPECT_TRUE(finds(R"(^\pL+$)", "посчитать"));
    EXPECT_TRUE((Pattern{"function", {"СЧИТ"}, false}.matches("посчитать")));
}

TEST(Pattern, PlainTextHasNoSpecialCharacters)
{
    EXPECT_TRUE((Pattern{"hide", {R"(a.(\w)"}, false}.matches(R"(A.(\w)")));
    EXPECT_FALSE((Pattern{"hide", {".venv"}, false}.matches("xvenv")));
}

TEST(Pattern, WhatCannotBeReadIsRefused)
{
    for (const char* const regex : {"(", "(?=a)", R"((a)\1)", "a\\"}) {
        EXPECT_THROW(finds(regex, ""), base::Error) << regex;
    }
}

} // namespace
} // namespace babelcall::text
