#include "c_functions.h"
#include "capture.hpp"

#include <babelcall/call.h>

#include <stdexcept>

namespace {

using CInterface = Capture;

TEST_F(CInterface, RecordsArgumentsAndResult)
{
    EXPECT_EQ(add(2, -5), -3);
    EXPECT_EQ(half(3), 1.5);

    ASSERT_EQ(event_count, 4);
    EXPECT_EQ(entries[0].function, "add");
    EXPECT_EQ(entries[0].args, "2, -5");
    EXPECT_EQ(entries[0].kwargs, "");
    EXPECT_EQ(exits[0].call_id, entries[0].call_id);
    EXPECT_EQ(exits[0].value, "-3");
    EXPECT_FALSE(exits[0].raised);
    EXPECT_EQ(exits[1].value, "1.50");
}

TEST_F(CInterface, AnEarlyReturnIsAnExitWithNoValue)
{
    checked(0);
    ASSERT_EQ(exits.size(), 1U);
    EXPECT_EQ(exits[0].value, "(no value)");
}

TEST_F(CInterface, TheLastResultOutlastsLaterCalls)
{
    checked(7);
    ASSERT_EQ(exits.size(), 2U);
    EXPECT_EQ(exits[0].value, "300");
    EXPECT_EQ(exits[1].value, "7");
}

TEST_F(CInterface, AFailureIsAnExitThatRaised)
{
    EXPECT_EQ(retry(5, 2), -1);
    EXPECT_TRUE(exits.at(0).raised);
    EXPECT_EQ(exits.at(0).value, "EAGAIN: attempt 2");
}

TEST_F(CInterface, ALaterResultTakesBackAFailure)
{
    EXPECT_EQ(retry(1, 2), 2);
    EXPECT_FALSE(exits.at(0).raised);
    EXPECT_EQ(exits.at(0).value, "2");
}

TEST_F(CInterface, LongjmpLosesOnlyTheExitsThatItSkips)
{
    jump_out();
    ASSERT_EQ(entries.size(), 2U);
    ASSERT_EQ(exits.size(), 1U);
    EXPECT_EQ(entries[0].args, "");
    EXPECT_EQ(exits[0].call_id, entries[0].call_id);
}

TEST_F(CInterface, SeesExceptionsWhenCompiledAsCpp)
{
    const auto fail = [] {
        BABELCALL_ENTER();
        BABELCALL_RESULT("never returned");
        throw std::runtime_error{"failed"};
    };
    EXPECT_THROW(fail(), std::runtime_error);
    EXPECT_TRUE(exits.at(0).raised);
}

} // namespace
