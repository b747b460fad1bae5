#include <gtest/gtest.h>

#include "formats/batch/contents.hpp"
#include "formats/batch/notes.hpp"

// The texts are spelt by hand from doc/batches.md.
namespace babelcall::batch {
namespace {

// Object 1 is /app at 0x1000, with 0x40 bytes. Site 0 is its function at 0x10, saved as number 7.
const std::string function_site = "3"
                                  "PP4"
                                  "P2"
                                  "1"
                                  "4/app"
                                  "2ab"
                                  "7"
                                  "1"
                                  "@"
                                  "7";

TEST(BatchContents, AFunctionsRecordsAddUpTheirTimes)
{
    const std::string text = function_site + "05"
                                             "1Z1";
    Contents contents;
    contents.parse(text, 2);
    ASSERT_EQ(contents.fault(), "");
    EXPECT_EQ(contents.objects().at(0).path, "/app");
    EXPECT_EQ(contents.objects().at(0).start, 0x1000);
    EXPECT_EQ(contents.sites().at(0).saved, 7);
    ASSERT_EQ(contents.records().size(), 2);
    EXPECT_EQ(contents.records()[0].kind, ItemKind::Entry);
    EXPECT_EQ(contents.records()[1].kind, ItemKind::Exit);
    EXPECT_EQ(contents.records()[1].ticks, 5 + 42);
}

TEST(BatchContents, TheManualsExampleIsAMarkedCall)
{
    Contents contents;
    contents.parse("[0S0add"
                   "P0P0T03, 4P0"
                   "Q0Z1Q0P0Q07Z1",
                   2);
    ASSERT_EQ(contents.records().size(), 2);
    std::string buffer;
    EXPECT_EQ(contents.sites().at(0).name, "add");
    EXPECT_EQ(contents.arguments(contents.records()[0], buffer).args, "3, 4");
    const Result result = contents.result(contents.records()[1]);
    EXPECT_EQ(result.value, "7");
    EXPECT_EQ(result.duration_ns, 42);
    EXPECT_FALSE(result.has_raised);
}

TEST(BatchContents, RecordsBeforeAFaultAreKept)
{
    // An unknown site, a number that is cut short, a byte that is no digit, a text past the end.
    for (const char* const bad : {"41", "1Z", "1 ", ";9ab"}) {
        const std::string text = function_site + "05" + bad;
        Contents contents;
        contents.parse(text, 2);
        EXPECT_NE(contents.fault(), "") << bad;
        EXPECT_EQ(contents.records().size(), 1) << bad;
    }
}

TEST(BatchNotes, ANoteIsSixNumbersAndTwoTexts)
{
    const std::vector<Note> notes =
        parse_notes({.begin_time = 100, .end_time = 200, .records = "2590002sh0"});
    ASSERT_EQ(notes.size(), 1);
    EXPECT_EQ(notes[0].kind, NoteKind::ProcessStart);
    EXPECT_EQ(notes[0].time, 105);
    EXPECT_EQ(notes[0].pid, 9);
    EXPECT_EQ(notes[0].text, "sh");

    std::string written;
    append_note(written, notes[0], 100);
    EXPECT_EQ(written, "R0U0Y0P0P0P0R0shP0");
}

TEST(BatchNotes, AnUnknownKindIsRefused)
{
    EXPECT_THROW(parse_notes({.records = "O0000000"}), base::Error);
}

} // namespace
} // namespace babelcall::batch
