#include <gtest/gtest.h>

#include "formats/ctf/names.hpp"

namespace babelcall::ctf {
namespace {

TEST(CtfNames, AnIdentifierIsNoKeywordAndStartsWithNoDigit)
{
    EXPECT_EQ(identifier("hostname"), "hostname");
    EXPECT_EQ(identifier("python-version"), "python_version");
    EXPECT_EQ(identifier("event"), "_event");
    EXPECT_EQ(identifier("3d"), "_3d");
    EXPECT_EQ(identifier(""), "unnamed");
}

TEST(CtfNames, AFieldsOwnUnderscoreIsProtectedFromReaders)
{
    EXPECT_EQ(field_identifier("cpu_id"), "cpu_id");
    EXPECT_EQ(field_identifier("_private"), "__private");
    EXPECT_EQ(field_identifier("struct"), "_struct");
}

TEST(CtfNames, AFileNameIsOneVisiblePrintablePart)
{
    EXPECT_EQ(file_name("/var/log/debug.info", "stream"), "debug.info");
    EXPECT_EQ(file_name("traces/run//", "stream"), "run");
    EXPECT_EQ(file_name("../.-rf", "stream"), "rf");
    EXPECT_EQ(file_name("a\x1b\xff\xc2\x9b\xc3\xa9", "stream"), "a___\xc3\xa9");
    for (const char* const nothing : {"", "/", "..", "a/."}) {
        EXPECT_EQ(file_name(nothing, "stream"), "stream") << nothing;
    }
}

TEST(CtfNames, ASuffixNeverTakesANameThatIsInUse)
{
    UniqueNames names;
    EXPECT_EQ(names.claim("a_2"), "a_2");
    EXPECT_EQ(names.claim("a"), "a");
    EXPECT_EQ(names.claim("a"), "a_3");
    EXPECT_EQ(names.claim("a_3"), "a_3_2");
}

} // namespace
} // namespace babelcall::ctf
