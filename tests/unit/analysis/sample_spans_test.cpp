#include <map>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "../../fuzz/span_script.hpp"
#include "base/time.hpp"
#include "model/frame_table.hpp"
#include "span_log.hpp"

namespace babelcall::analysis {
namespace {

using Lines = test::SpanLog::Lines;

/// Times are in milliseconds. A stack has a letter per function, in upper case for another line.
class SampleSpansTest : public testing::Test {
protected:
    SampleSpansTest()
    {
        origin.mode = model::Mode::Wall;
        origin.interval_us = 2000;
    }

    model::Frames frames_of(std::string_view letters)
    {
        stack.clear();
        for (const char letter : letters) {
            const std::string name(1, static_cast<char>(std::tolower(letter)));
            stack.push_back(frames.intern({name, "a.py", letter == name[0] ? 1 : 2}));
        }
        return stack;
    }

    void add(std::int64_t end, std::int64_t length, const std::string& letters,
             model::Sample sample = {1, 0, "main"})
    {
        sample.time_us = length * 1000;
        sample.stack_id = stack_ids.emplace(letters, stack_ids.size()).first->second;
        sample.frames = frames_of(letters);
        builder.on_sample({origin, end * base::ns_per_ms}, sample);
    }

    void report(std::int64_t time, std::string_view name, std::string_view letters)
    {
        builder.on_task_stack({origin, time * base::ns_per_ms},
                              {1, "main", 7, name, frames_of(letters)});
    }

    Lines finish()
    {
        builder.finish();
        return log.spans;
    }

    model::Origin origin;
    model::FrameTable frames;
    std::vector<const model::Frame*> stack;
    std::map<std::string, std::uint64_t> stack_ids;
    test::SpanLog log{base::ns_per_ms};
    SpanBuilder builder{log};
};

TEST_F(SampleSpansTest, ASpanLastsWhileItsFunctionAndCallersStay)
{
    add(2, 2, "ab");
    add(4, 2, "AB");
    add(7, 3, "acb");
    add(9, 2, "d");
    EXPECT_EQ(finish(), (Lines{"main: .b 0-4", "main: ..b 4-7", "main: .c 4-7", "main: a 0-7",
                               "main: d 7-9"}));
}

TEST_F(SampleSpansTest, OnlyFramesOnBothSidesLastOverSamplesThatHaveNone)
{
    add(2, 2, "ab");
    add(4, 2, "");
    add(6, 2, "");
    add(8, 2, "ac");
    add(10, 2, "");
    EXPECT_EQ(finish(), (Lines{"main: .b 0-2", "main: .c 6-8", "main: a 0-8"}));
}

TEST_F(SampleSpansTest, AFrameOnBothSidesOfAnyRunOfUnreadStacksIsOneSpan)
{
    add(2, 2, "a");
    for (std::int64_t end = 4; end <= 20; end += 2) {
        add(end, 2, "");
    }
    add(22, 2, "a");
    add(522, 500, "");
    add(524, 2, "a");
    EXPECT_EQ(finish(), (Lines{"main: a 0-524"}));
}

TEST_F(SampleSpansTest, AFrameLastsWhileTheSamplerIsHeldUpByAnotherProcess)
{
    add(2, 2, "ab");
    add(50, 50, "c", {2, 0, "child"});
    add(50, 2, "ad");
    EXPECT_EQ(finish(), (Lines{"main: .b 0-2", "main: .d 48-50", "main: a 0-50", "child: c 0-50"}));
}

TEST_F(SampleSpansTest, AThreadThatComesBackAfterManyOthersKeepsItsTrack)
{
    origin.has_hexadecimal_threads = true;
    add(2, 2, "a", {1, 0, "430"});
    for (std::int64_t round = 2; round < 3000; ++round) {
        add(2 * round, 2, "b", {1, 0, "t" + std::to_string(round)});
    }
    add(6000, 2, "a", {1, 0, "430"});
    const Lines spans = finish();
    EXPECT_EQ(spans.front(), "1072: a 0-2");
    EXPECT_EQ(std::ranges::count(spans, "1072: a 5998-6000"), 1);
    EXPECT_EQ(builder.catalog().threads().size(), 2999);
}

TEST_F(SampleSpansTest, CpuModeBridgesNoGap)
{
    origin.mode = model::Mode::Cpu;
    add(2, 2, "a");
    add(4, 2, "a");
    add(7, 2, "a");
    EXPECT_EQ(finish(), (Lines{"main: a 0-4", "main: a 5-7"}));
}

TEST_F(SampleSpansTest, WallModeBridgesJitterButNotADroppedSample)
{
    add(2, 2, "a");
    add(5, 2, "a");
    add(9, 2, "a");
    EXPECT_EQ(finish(), (Lines{"main: a 0-5", "main: a 7-9"}));
}

TEST_F(SampleSpansTest, MemoryModeGivesEachSampleTheInterval)
{
    origin.mode = model::Mode::Memory;
    add(2, 0, "a");
    add(4, 0, "b");
    EXPECT_EQ(finish(), (Lines{"main: a 0-2", "main: b 2-4"}));
}

TEST_F(SampleSpansTest, AThreadThatMissesARoundEndsWithoutWaitingForTheEnd)
{
    add(2, 2, "a", {1, 0, "brief"});
    for (const std::int64_t end : {2, 4, 6}) {
        add(end, 2, "b");
    }
    EXPECT_EQ(log.spans, Lines{"brief: a 0-2"});
}

TEST_F(SampleSpansTest, ThreadsOfOneNameAndInterpretersGetTheirOwnTracks)
{
    for (const std::int64_t end : {2, 4}) {
        add(end, 2, "a");
        add(end, 2, "b");
        add(end, 2, "c", {1, 1, "main"});
    }
    EXPECT_EQ(finish(), (Lines{"main: a 0-4", "main (2): b 0-4", "main interpreter 1: c 0-4"}));
}

TEST_F(SampleSpansTest, FramesThatLostTheirCallersDoNotPassForOutermost)
{
    model::Sample invalid{1, 0, "main"};
    invalid.invalid = true;
    add(2, 2, "b", invalid);
    add(4, 2, "b");
    EXPECT_EQ(finish(), (Lines{"main: .b 0-2", "main: [lost frames] 0-2", "main: b 2-4"}));
}

TEST_F(SampleSpansTest, ATaskHasATrackAndContinuesItsThreadWhileItRuns)
{
    model::Sample running{1, 0, "main"};
    running.task_id = 7;
    report(2, "fetch", "t");
    add(2, 2, "a");
    report(4, "fetch", "tu");
    add(4, 2, "a", running);
    add(6, 2, "a", running);
    report(8, "", "");
    add(8, 2, "a");
    EXPECT_EQ(finish(), (Lines{"fetch: .u 2-6", "fetch: t 0-6", "main: ..u 2-6", "main: .t 2-6",
                               "main: a 0-8"}));
}

TEST_F(SampleSpansTest, ATaskOutlivesTheSampleThatAFilterDropped)
{
    report(2, "", "t");
    add(6, 2, "a");
    EXPECT_EQ(finish(), (Lines{"main: a 4-6", "task 7: t 2-6"}));
}

RC_GTEST_FIXTURE_PROP(SampleSpansTest, SpansCoverExactlyTheSampledTimeInCpuMode, ())
{
    origin.mode = model::Mode::Cpu;
    std::int64_t time = 0;
    std::uint64_t expected_ms = 0;
    for (int count = *rc::gen::inRange(0, 60); count > 0; --count) {
        const std::int64_t length = *rc::gen::inRange(1, 4);
        const auto letters = *rc::gen::resize(
            4, rc::gen::container<std::string>(rc::gen::elementOf(std::string{"aAb"})));
        time += *rc::gen::element(0, 0, 1, 5) + length;
        add(time, length, letters);
        expected_ms += length * letters.size();
    }
    builder.finish();
    std::uint64_t covered_ns = 0;
    for (const SpanEnd& end : log.ends) {
        covered_ns += end.duration_ns;
    }
    RC_ASSERT(covered_ns == expected_ms * base::ns_per_ms);
}

RC_GTEST_PROP(SpanBuilder, AnyRecordsKeepEveryPromise, ())
{
    const auto byte = rc::gen::resize(100, rc::gen::arbitrary<std::uint8_t>());
    const auto bytes = *rc::gen::scale(40, rc::gen::container<std::vector<std::uint8_t>>(byte));
    test::SpanScript{bytes}.run();
}

} // namespace
} // namespace babelcall::analysis
