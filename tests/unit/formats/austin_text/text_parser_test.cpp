#include <gmock/gmock.h>

#include "formats/austin_text/text_parser.hpp"
#include "io/memory_input.hpp"
#include "transcript.hpp"

namespace babelcall::austin_text {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string spell(const mojo::Record& record)
{
    if (const auto* const metadata = std::get_if<model::Metadata>(&record)) {
        return fmt::format("{}={}", metadata->key, metadata->value);
    }
    const auto& sample = std::get<model::Sample>(record);
    std::string text = fmt::format("{}/{}/{}", sample.pid, sample.iid, sample.thread);
    for (const model::Frame* const frame : sample.frames) {
        text += fmt::format(" [{}|{}|{}|{}]", frame->filename, frame->function, frame->line,
                            test::spell(frame->kind));
    }
    return text + fmt::format(" {}us {}B{}{}{}", sample.time_us, sample.memory_bytes,
                              sample.idle ? " idle" : "", sample.gc ? " gc" : "",
                              sample.invalid ? " invalid" : "");
}

test::Transcript read(std::string_view text, model::Mode mode = model::Mode::Unknown,
                      std::size_t piece_size = 1 << 20)
{
    io::MemoryInput input{text, piece_size};
    TextParser parser{input, "input", false, mode};
    return test::transcribe(parser, [&] { return spell(parser.current()); });
}

/// What one line gives, or "skipped".
std::string sample_of(const std::string& line, model::Mode mode = model::Mode::Wall)
{
    const test::Transcript found = read(line + "\n", mode);
    return found.records.size() == 2 ? found.records[1] : "skipped";
}

TEST(AustinText, EveryVersionsSpellingGivesTheSameFrame)
{
    for (const char* const line :
         {"P7;T0:26;a.py:f:3 9", "P7;T26;a.py:f:3 9", "P7;T1a;a.py:f;L3 9", "P7;T1a;f (a.py);L3 9",
          "P7;T1a;f (a.py:3) 9", "Process 7;Thread 1a;f (a.py);L3 9"}) {
        EXPECT_EQ(sample_of(line), "7/0/1a [a.py|f|3|python] 9us 0B") << line;
    }
    EXPECT_EQ(sample_of("Thread 1a;f (a.py);L3 9"), "0/0/1a [a.py|f|3|python] 9us 0B");
}

TEST(AustinText, NamesMayHoldTheSeparators)
{
    EXPECT_EQ(sample_of(R"(P1;T0:a;C:\My App (x86)\a.py:f:3 9)"),
              R"(1/0/a [C:\My App (x86)\a.py|f|3|python] 9us 0B)");
    EXPECT_EQ(sample_of(R"(P1;Ta;f (C:\My App (x86)\a.py:3) 9)"),
              R"(1/0/a [C:\My App (x86)\a.py|f|3|python] 9us 0B)");
    EXPECT_EQ(sample_of("P1;T0:a;x.so:ns::f[abi:cxx11]:0 9"),
              "1/0/a [x.so|ns::f[abi:cxx11]|0|native] 9us 0B");
    EXPECT_EQ(sample_of("P1;T0:a;x; y.py::3 9"), "1/0/a [x; y.py||3|python] 9us 0B");
    EXPECT_EQ(sample_of("P1;T-1:pool;worker: 1;/a.py:f:3 9"),
              "1/-1/pool;worker: 1 [/a.py|f|3|python] 9us 0B");
    EXPECT_EQ(sample_of("P1;TMain;:GET http://x:0 9"), "1/0/Main [|GET http://x|0|python] 9us 0B");
}

TEST(AustinText, FramesHaveTheirKinds)
{
    EXPECT_EQ(sample_of("P1;Ta;/bin/tool:main:8;native@7f:read:12;kernel:schedule:0 9"),
              "1/0/a [/bin/tool|main|8|python] [native@7f|read|12|native] [|schedule|0|kernel] "
              "9us 0B");
}

TEST(AustinText, PseudoFramesBecomeFlags)
{
    EXPECT_EQ(sample_of("P1;Ta;:INVALID:;a.py:f:3;:GC: 9"),
              "1/0/a [a.py|f|3|python] 9us 0B gc invalid");
    EXPECT_EQ(sample_of("Thread 1a;Bad sample 9"), "0/0/1a 9us 0B invalid");
    EXPECT_EQ(sample_of("P1;Ta;f (a.py);L3;<idle> 0"), "1/0/a [a.py|f|3|python] 0us 0B idle");
}

TEST(AustinText, ThreeMetricsNeedNoHeader)
{
    const auto unknown = model::Mode::Unknown;
    EXPECT_EQ(sample_of("P1;T0:a 9,1,-4096", unknown), "1/0/a 9us -4096B idle");
    EXPECT_EQ(sample_of("P1;Ta 9 0 -4096", unknown), "1/0/a 9us -4096B");
}

TEST(AustinText, MemoryIsInKibibytesBeforeAustin2)
{
    EXPECT_EQ(sample_of("Thread 7f0012345678 9 4 0"), "0/0/7f0012345678 9us 4096B");
    EXPECT_EQ(sample_of("Thread 7f0012345678 -4", model::Mode::Memory),
              "0/0/7f0012345678 0us -4096B");
}

TEST(AustinText, AFullProfileWithOnlyTimesIsAWallProfile)
{
    EXPECT_THAT(read("# mode: full\n# gc: on\nP1;Ta 9\n").records,
                ElementsAre("mode=wall", "gc=on", "1/0/a 9us 0B"));
}

TEST(AustinText, AHeaderOverridesTheParameter)
{
    EXPECT_THAT(read("# mode: memory\nP1;Ta 9\n", model::Mode::Cpu).records,
                ElementsAre("mode=memory", "1/0/a 0us 9B"));
}

TEST(AustinText, VersionsWithoutAHeaderAreTakenForWallTimeUntilThatCannotBe)
{
    const std::string line = "P1;Ta;f (a.py);L3 9\n";
    EXPECT_THAT(read(line).warnings, ElementsAre(HasSubstr("parameter `mode`")));
    EXPECT_THAT(read(line, model::Mode::Wall).warnings, IsEmpty());
    EXPECT_THAT(read(line + "P1;Ta -4096\n").error, HasSubstr("line 2: a time cannot be negative"));
}

TEST(AustinText, ATornLineIsNoSample)
{
    for (const char* const line :
         {"P1;T0:2;/a.py:f:3;/a.pstep 4", "P1;T0:2;/a.py:f:3step 4", "y:f:3;/a.py:g:4 9",
          "P1;T0:2;/a.py:f;/a.py:g:4 9", "P1;T0:2;/a.py:f:3", "P1;T0:2 9,1", "P1;T0:2; 9",
          "P1;T0:2 99999999999999999999"}) {
        EXPECT_EQ(sample_of(line), "skipped") << line;
    }
}

TEST(AustinText, ASampleAfterATornOneIsRead)
{
    EXPECT_EQ(sample_of("P1;T0:2;a.py:f:3;a.pP5;T0:6;b.py:g:4 9"),
              "5/0/6 [b.py|g|4|python] 9us 0B");
}

TEST(AustinText, AFileCutWithinALineKeepsTheOthers)
{
    const test::Transcript found = read("# mode: wall\nP1;Ta 9\nP1;Ta;a.p");
    EXPECT_THAT(found.records, ElementsAre("mode=wall", "1/0/a 9us 0B"));
    EXPECT_THAT(found.warnings, ElementsAre(HasSubstr("cut short in line 3")));
}

TEST(AustinText, ALineEndSplitBetweenTwoReadsCountsOnce)
{
    const std::string text = "# mode: wall\r\nP1;Ta 9\r\nhello\r\n";
    EXPECT_THAT(read(text).warnings, ElementsAre(HasSubstr("line 3: `hello`")));
    EXPECT_EQ(read(text, model::Mode::Unknown, 1), read(text));
}

} // namespace
} // namespace babelcall::austin_text
