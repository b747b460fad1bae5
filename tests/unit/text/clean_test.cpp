#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <simdjson.h>

#include "text/clean.hpp"
#include "text/escape.hpp"

namespace babelcall::text {
namespace {

using namespace std::literals;

/// Texts made of the pieces that could be mistaken for one another.
rc::Gen<std::string> tricky_text()
{
    const auto piece = rc::gen::element("\xef\xbf\xbd"s, "x"s, "u"s, "ff"s, "fd"s, "d8"s, "\xff"s,
                                        "\xc3"s, "\xa9"s, "\""s, "\n"s, "\xed\xa0\x80"s);
    return rc::gen::map(rc::gen::container<std::vector<std::string>>(piece), [](const auto& all) {
        std::string text;
        for (const std::string& one : all) {
            text += one;
        }
        return text;
    });
}

TEST(Text, NulAndInvalidBytesAreSpeltOut)
{
    EXPECT_EQ(clean("a\0b\xff\xc3\xa9"sv), "a\uFFFDx00b\uFFFDxff\u00e9");
}

TEST(Text, OverlongFormsAndSurrogatesAreInvalid)
{
    EXPECT_EQ(clean("\xc0\x80"), "\uFFFDxc0\uFFFDx80");
    EXPECT_EQ(clean("\xed\xa0\x80"), "\uFFFDxed\uFFFDxa0\uFFFDx80");
}

TEST(Text, TerminalEscapesAreShownNotObeyed)
{
    EXPECT_EQ(printable("\x1b[2J\n\xc2\x9b\xe2\x80\xa8\u00e9"), "\\x1b[2J\\n\\u009b\\u2028\u00e9");
}

TEST(Text, AnExcerptEndsBetweenCharacters)
{
    EXPECT_EQ(excerpt("a\u00e9b", 2), "a...");
}

RC_GTEST_PROP(Text, CleaningGivesUtf8AndCanBeUndone, ())
{
    const std::string bytes = *tricky_text();
    const std::string text = clean(bytes);
    RC_ASSERT(simdjson::validate_utf8(text));
    RC_ASSERT(is_clean(bytes) == (text == bytes));
    std::string restored;
    append_original(restored, text);
    RC_ASSERT(restored == bytes);
}

RC_GTEST_PROP(Text, JsonStringsParseBackToTheText, (const std::string& bytes))
{
    const std::string text = clean(bytes);
    std::string json;
    append_json_string(json, text);
    simdjson::dom::parser parser;
    RC_ASSERT(std::string{parser.parse(json).get_string().value()} == text);
}

} // namespace
} // namespace babelcall::text
