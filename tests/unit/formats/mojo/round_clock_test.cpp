#include <gmock/gmock.h>

#include "formats/mojo/round_clock.hpp"

namespace babelcall::mojo {
namespace {

using testing::ElementsAre;

std::vector<std::int64_t> times(const std::vector<Sample>& samples)
{
    RoundClock clock;
    std::vector<std::int64_t> found;
    for (const Sample& sample : samples) {
        clock.advance(sample);
        found.push_back(clock.now());
    }
    return found;
}

TEST(RoundClock, ThreadsOfOneRoundShareItsTime)
{
    EXPECT_THAT(times({{1, 0, "a", 10}, {1, 0, "a", 12}, {1, 0, "late", 12}}),
                ElementsAre(10, 22, 22));
}

TEST(RoundClock, AThreadSeenAgainOpensARoundWithAnEqualGap)
{
    EXPECT_THAT(times({{1, 0, "a", 10}, {1, 0, "b", 10}, {1, 0, "a", 10}, {1, 0, "b", 10}}),
                ElementsAre(10, 10, 20, 20));
}

TEST(RoundClock, WorkersThatShareANameDoNotOpenARound)
{
    EXPECT_THAT(times({{1, 0, "main", 5}, {1, 0, "w", 10}, {1, 0, "w", 10}, {1, 0, "main", 10}}),
                ElementsAre(5, 15, 15, 15));
}

TEST(RoundClock, AChildProcessJoinsAtThePresent)
{
    EXPECT_THAT(times({{1, 0, "a", 100}, {2, 0, "a", 3}, {1, 0, "a", 10}, {2, 0, "a", 11}}),
                ElementsAre(100, 100, 110, 111));
}

TEST(RoundClock, ANegativeGapDoesNotTurnItBack)
{
    EXPECT_THAT(times({{1, 0, "a", 10}, {1, 0, "a", -7}}), ElementsAre(10, 10));
}

} // namespace
} // namespace babelcall::mojo
