#include <array>

#include <gtest/gtest.h>

#include "span_log.hpp"

namespace babelcall::analysis {
namespace {

/// Functions are named `a` to `f`. A call site is spelt as its function and a digit, and `?` stands
/// for code that is not traced.
class FunctionCallsTest : public testing::Test {
protected:
    using Lines = test::SpanLog::Lines;

    FunctionCallsTest()
    {
        for (std::uint32_t i = 0; i < functions.size(); ++i) {
            functions[i] = {
                i, std::string_view{"abcdef"}.substr(i, 1), {}, false, [] { return false; }};
        }
    }

    static std::uint64_t address_of(char function)
    {
        return 256 * static_cast<std::uint64_t>(function);
    }
    static model::FunctionKey key_of(char function, std::string_view site)
    {
        return {address_of(function), site.empty() ? 0 : address_of(site[0]) + site[1]};
    }

    void enter(char function, std::string_view site, model::OwnMark mark = {})
    {
        const std::uint64_t caller = site.empty() || site[0] == '?' ? 0 : address_of(site[0]);
        builder.on_function_entry({origin, time++}, {functions.at(function - 'a'), "1.1", 0, mark,
                                                     key_of(function, site), caller});
    }

    void leave(char function, std::string_view site)
    {
        builder.on_function_exit({origin, time++}, {.function = &functions.at(function - 'a'),
                                                    .thread = "1.1",
                                                    .key = key_of(function, site)});
    }

    std::size_t count_left() const
    {
        return static_cast<std::size_t>(std::ranges::count(log.ends, true, &SpanEnd::is_inferred));
    }

    std::array<model::NativeFunction, 6> functions;
    model::Origin origin;
    std::int64_t time = 0;
    test::SpanLog log;
    SpanBuilder builder{log};
};

TEST_F(FunctionCallsTest, AnExitEndsTheInnermostCallFromItsSiteAndThoseAbove)
{
    enter('a', "?1");
    enter('a', "a1");
    leave('a', "a2");
    leave('a', "?1");
    leave('a', "a1");
    EXPECT_EQ(log.spans, (Lines{"1.1: .a 1-3 returned", "1.1: a 0-3 returned"}));
    EXPECT_EQ(count_left(), 1);
    EXPECT_EQ(log.orphans.size(), 2);
}

TEST_F(FunctionCallsTest, ACallFromAnOuterFunctionEndsWhatAJumpLeft)
{
    enter('a', "?1");
    enter('b', "a1");
    enter('c', "b1");
    enter('d', "a2");
    leave('d', "a2");
    EXPECT_EQ(log.spans,
              (Lines{"1.1: ..c 2-3 returned", "1.1: .b 1-3 returned", "1.1: .d 3-4 returned"}));
}

TEST_F(FunctionCallsTest, ALoopThatJumpsBackStaysShallow)
{
    enter('a', "?1");
    for (int i = 0; i < 3; ++i) {
        enter('b', "a1");
    }
    EXPECT_EQ(log.spans, (Lines{"1.1: .b 1-2 returned", "1.1: .b 2-3 returned"}));
}

TEST_F(FunctionCallsTest, InlinedCallsAndRecursionStayOpen)
{
    functions[1].may_recur_in_frame = [] { return true; };
    enter('a', "?1");
    enter('c', "?1");
    enter('b', "a1");
    enter('d', "a1");
    enter('b', "a1");
    enter('b', "b1");
    enter('b', "b1");
    enter('a', "b2");
    enter('b', "a1");
    for (int i = 0; i < 100; ++i) {
        enter('e', "?2");
    }
    EXPECT_EQ(log.spans, Lines{});
}

TEST_F(FunctionCallsTest, CallsThatAreInlinedInTheirCatcherDoNotPileUp)
{
    enter('a', "?1");
    for (int i = 0; i < 1000; ++i) {
        enter('b', "?1");
    }
    EXPECT_GT(count_left(), 950);
}

TEST_F(FunctionCallsTest, ALongRunWithoutCallSitesDoesNotFail)
{
    for (std::size_t i = 0; i <= CallSpans::most_open_calls; ++i) {
        enter('a', "");
    }
    EXPECT_EQ(count_left(), CallSpans::most_open_calls);
    EXPECT_EQ(builder.warnings().size(), 1);
}

TEST_F(FunctionCallsTest, AFunctionAndItsOwnMarkAreOneCall)
{
    for (const auto mark : {model::OwnMark::Follows, model::OwnMark::Possible}) {
        enter('a', "?1", mark);
        builder.on_call_entry({origin, time++}, {"id", "1.1", "a"});
        enter('b', "a1");
        leave('b', "a1");
        builder.on_call_exit({origin, time++}, {"id", "1.1", "a"});
        leave('a', "?1");
    }
    EXPECT_EQ(log.spans, (Lines{"1.1: .b 2-3 returned", "1.1: a 1-4 returned",
                                "1.1: .b 8-9 returned", "1.1: a 6-11 returned"}));
    EXPECT_EQ(log.orphans, Lines{});
}

} // namespace
} // namespace babelcall::analysis
