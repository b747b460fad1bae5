#include <algorithm>
#include <random>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/error.hpp"
#include "base/time.hpp"
#include "span_log.hpp"

namespace babelcall::analysis {
namespace {

using Lines = test::SpanLog::Lines;

/// A call's id is its function's name unless one is given.
class CallSpansTest : public testing::Test {
protected:
    void enter(std::int64_t time, std::string_view function, std::string_view thread = "1.1",
               std::string_view id = {}, std::uint32_t lane = 0)
    {
        builder.on_call_entry({origin, time},
                              {id.empty() ? function : id, thread, function, "x", "", -1, lane});
    }

    void leave(std::int64_t time, std::string_view function, std::string_view thread = "1.1",
               std::string_view id = {}, std::uint32_t lane = 0)
    {
        builder.on_call_exit({origin, time}, {id.empty() ? function : id, thread, function, "",
                                              model::Outcome::Returned, 0, lane, false, 1});
    }

    model::Origin origin;
    test::SpanLog log;
    SpanBuilder builder{log};
};

TEST_F(CallSpansTest, RecordedDurationsGiveOwnTime)
{
    enter(0, "outer");
    enter(10, "inner");
    builder.on_call_exit({origin, 40}, {"inner", "1.1", "inner", "", model::Outcome::Raised, 29});
    builder.on_call_exit({origin, 100}, {"outer", "1.1", "outer", "", {}, 99});
    EXPECT_EQ(log.spans, (Lines{"1.1: .inner 10-40 raised", "1.1: outer 0-100 returned"}));
    EXPECT_EQ(log.ends[1].duration_ns, 99);
    EXPECT_EQ(log.ends[1].self_ns, 70);
}

TEST_F(CallSpansTest, EachLaneIsATrack)
{
    enter(0, "a");
    enter(1, "b", "1.1", "", 1);
    leave(2, "a");
    leave(3, "b", "1.1", "", 1);
    EXPECT_EQ(log.spans, (Lines{"1.1: a 0-2 returned", "1.1 lane 1: b 1-3 returned"}));
}

TEST_F(CallSpansTest, AnOrphanExitEndsNothing)
{
    enter(0, "a");
    leave(1, "trimmed");
    leave(2, "a", "");
    leave(3, "a");
    leave(4, "a");
    EXPECT_EQ(log.spans, Lines{"1.1: a 0-3 returned"});
    EXPECT_EQ(log.orphans, (Lines{"1.1: trimmed", "none: a", "1.1: a"}));
}

TEST_F(CallSpansTest, AForkedChildDoesNotEndItsParentsCall)
{
    enter(0, "spawn");
    leave(1, "spawn", "2.2");
    leave(5, "spawn");
    EXPECT_EQ(log.spans, Lines{"1.1: spawn 0-5 returned"});
    EXPECT_EQ(log.orphans, Lines{"2.2: spawn"});
}

TEST_F(CallSpansTest, OriginsDoNotShareThreads)
{
    const model::Origin other{1};
    enter(0, "a");
    builder.on_call_exit({other, 1}, {"a", "1.1", "a"});
    EXPECT_EQ(log.spans, Lines{});
    EXPECT_EQ(log.orphans, Lines{"1.1: a"});
}

TEST_F(CallSpansTest, CallsWithoutAThreadStillPair)
{
    enter(0, "a", "");
    leave(1, "a", "");
    EXPECT_EQ(log.spans, Lines{"unnamed: a 0-1 returned"});
}

TEST_F(CallSpansTest, LongjmpLeavesACallUnfinishedAndTheStackRight)
{
    enter(0, "main");
    enter(1, "guard");
    enter(2, "bail");
    leave(3, "guard");
    enter(4, "next");
    leave(5, "next");
    leave(6, "main");
    builder.finish();
    EXPECT_EQ(log.spans, (Lines{"1.1: ..bail 2-3 cut", "1.1: .guard 1-3 returned",
                                "1.1: .next 4-5 returned", "1.1: main 0-6 returned"}));
    EXPECT_EQ(log.unfinished, Lines{"bail(x) abandoned < guard"});
}

TEST_F(CallSpansTest, CrossingCallsResumeOnSpareTracks)
{
    for (const std::int64_t start : {0, 10}) {
        enter(start, "a");
        enter(start + 1, "b");
        leave(start + 2, "a");
        leave(start + 3, "b");
    }
    builder.finish();
    EXPECT_EQ(log.spans, (Lines{"1.1: .b 1-2 cut", "1.1: a 0-2 returned",
                                "1.1 resumed 1: b 2-3 returned", "1.1: .b 11-12 cut",
                                "1.1: a 10-12 returned", "1.1 resumed 1: b 12-13 returned"}));
    EXPECT_EQ(log.ends[2].duration_ns, 2);
    EXPECT_EQ(log.unfinished, Lines{});
}

TEST_F(CallSpansTest, ASharedIdEndsTheCallOfTheSameFunction)
{
    enter(0, "a", "1.1", "same");
    enter(1, "b", "1.1", "same");
    leave(2, "a", "1.1", "same");
    EXPECT_EQ(log.spans, (Lines{"1.1: .b 1-2 cut", "1.1: a 0-2 returned"}));
}

TEST_F(CallSpansTest, AnUnfinishedCallLastsAsLongAsItsInput)
{
    enter(0, "main");
    enter(1, "hang");
    enter(2, "work", "1.2");
    leave(7, "work", "1.2");
    enter(500, "later", "2.1");
    builder.finish();
    EXPECT_EQ(log.spans, (Lines{"1.2: work 2-7 returned", "1.1: .hang 1-500 unfinished",
                                "1.1: main 0-500 unfinished", "2.1: later 500-500 unfinished"}));
    EXPECT_EQ(log.unfinished,
              (Lines{"main(x) running", "hang(x) running < main", "later(x) running"}));
}

TEST_F(CallSpansTest, ACallWhoseExitMayBeDiscardedIsNobodysCaller)
{
    builder.on_loss({origin, 0}, {false, 3, 10});
    enter(0, "main");
    enter(1, "before");
    enter(10, "after");
    leave(11, "after");
    leave(12, "main");
    builder.finish();
    EXPECT_EQ(log.spans, (Lines{"1.1: .before 1-1 cut", "1.1: main 0-1 cut",
                                "1.1: after 10-11 returned", "1.1 resumed 1: main 1-12 returned"}));
    EXPECT_EQ(log.unfinished, Lines{"before(x) maybe discarded < main"});
}

TEST_F(CallSpansTest, AnExitAfterALossVouchesForItsCallers)
{
    enter(0, "main");
    enter(1, "a");
    builder.on_loss({origin, 2}, {false, 3, 3});
    leave(4, "a");
    enter(5, "b");
    leave(6, "b");
    EXPECT_EQ(log.spans, (Lines{"1.1: .a 1-4 returned", "1.1: .b 5-6 returned"}));
}

TEST_F(CallSpansTest, AnExitThatNamesNothingEndsTheInnermostCall)
{
    builder.on_call_entry({origin, 0}, {.thread = "1.1", .function = "outer"});
    builder.on_call_entry({origin, 1}, {.thread = "1.1", .function = "inner"});
    builder.on_call_exit({origin, 4}, {.thread = "1.1", .has_duration = false});
    EXPECT_EQ(log.spans, Lines{"1.1: .inner 1-4 returned"});
    EXPECT_TRUE(log.ends[0].is_duration_recorded);
}

TEST_F(CallSpansTest, TheEndOfAProcessEndsItsCallsAlone)
{
    enter(0, "a");
    enter(1, "b", "2.2");
    enter(2, "c", "1.2");
    builder.on_process_end({origin, 8}, {1});
    enter(9, "d");
    builder.finish();
    EXPECT_EQ(log.unfinished,
              (Lines{"a(x) process ended", "b(x) running", "c(x) process ended", "d(x) running"}));
    EXPECT_EQ(log.spans[0], "1.1: a 0-2 cut");
}

TEST_F(CallSpansTest, CallsCrossOnlyOnceTheLaterOneReturns)
{
    enter(0, "a");
    enter(1, "b", "1.1", "", 1);
    leave(2, "a");
    EXPECT_FALSE(builder.catalog().threads()[0].calls_cross);
    leave(3, "b", "1.1", "", 1);
    EXPECT_TRUE(builder.catalog().threads()[0].calls_cross);
}

TEST_F(CallSpansTest, ManyCallsMayCrossInTheWorstOrder)
{
    constexpr int count = 100'000;
    for (int i = 0; i < count; ++i) {
        enter(i, "f", "1.1", std::to_string(i));
    }
    for (int i = 0; i < count; ++i) {
        leave(count + i, "f", "1.1", std::to_string(i));
    }
    EXPECT_EQ(log.spans.size(), 2 * count - 1);
    EXPECT_EQ(std::ranges::count(log.ends, std::uint64_t{count}, &SpanEnd::duration_ns), count);
}

TEST_F(CallSpansTest, TooManyOpenCallsAreRefused)
{
    for (std::size_t i = 0; i < CallSpans::most_open_calls; ++i) {
        enter(0, "f");
    }
    EXPECT_THROW(enter(0, "f"), base::Error);
}

RC_GTEST_FIXTURE_PROP(CallSpansTest, EveryCallEndsAtItsOwnExitInAnyOrder, (std::uint32_t seed))
{
    // Each call appears twice in the shuffle: first as its entry, then as its exit.
    std::vector<std::size_t> order(2 * *rc::gen::inRange<std::size_t>(0, 40));
    for (std::size_t i = 0; i < order.size(); ++i) {
        order[i] = i / 2;
    }
    std::shuffle(order.begin(), order.end(), std::mt19937{seed});
    std::vector<std::int64_t> entered(order.size() / 2, -1);
    std::int64_t time = 0;
    for (const std::size_t call : order) {
        const std::string name = std::to_string(call);
        if (entered[call] < 0) {
            enter(entered[call] = ++time, name);
            continue;
        }
        leave(++time, name);
        RC_ASSERT(log.ends.back().is_exit());
        RC_ASSERT(log.ends.back().duration_ns == base::elapsed(entered[call], time));
    }
    builder.finish();
    RC_ASSERT(log.orphans.empty());
    RC_ASSERT(log.unfinished.empty());
}

} // namespace
} // namespace babelcall::analysis
