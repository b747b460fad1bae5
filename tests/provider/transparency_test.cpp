// Tracing never changes the program.
#include "allocations.hpp"
#include "c_functions.h"
#include "capture.hpp"

#include <babelcall/call.hpp>

#include <pthread.h>

#include <cerrno>
#include <map>
#include <memory>
#include <stdexcept>

namespace {

/// Its renderer misbehaves in every way short of throwing.
struct Unruly {
    int* renderings;

    [[nodiscard]] int size() const
    {
        BABELCALL_SCOPE(*this);
        errno = ERANGE;
        return ++*renderings;
    }
};

} // namespace

template <>
struct babelcall::Renderer<Unruly> {
    static void render(Writer& out, const Unruly& unruly) { out.value(add(unruly.size(), 0)); }
};

namespace {

class Transparency : public Capture, public testing::WithParamInterface<bool> {
protected:
    Transparency() { listen(recording()); }

    static bool recording() { return GetParam(); }

    void expect_values(const std::vector<std::string>& expected)
    {
        std::vector<std::string> values;
        values.reserve(exits.size());
        for (const Exit& exit : exits) {
            values.push_back(exit.value);
        }
        EXPECT_EQ(values, recording() ? expected : std::vector<std::string>{});
    }
};

INSTANTIATE_TEST_SUITE_P(Recording, Transparency, testing::Bool(),
                         testing::PrintToStringParamName());

TEST_P(Transparency, ErrnoPassesInAndOut)
{
    int renderings = 0;
    const Unruly unruly{&renderings};
    int inside = 0;
    const auto body = [&] {
        BABELCALL_SCOPE(unruly);
        inside = std::exchange(errno, EPIPE);
        return unruly;
    };
    errno = ENOENT;
    babelcall::trace("errno", body, unruly);
    EXPECT_EQ(errno, EPIPE);
    EXPECT_EQ(inside, ENOENT);

    errno = ENOENT;
    EXPECT_EQ(exchange_errno(EPIPE), ENOENT);
    EXPECT_EQ(errno, EPIPE);
}

TEST_P(Transparency, RenderersRunOnlyWhileRecordingAndRecordNothing)
{
    int renderings = 0;
    const auto body = [&] { return Unruly{&renderings}; };
    babelcall::trace("once", body, Unruly{&renderings});
    EXPECT_EQ(renderings, recording() ? 2 : 0);
    EXPECT_EQ(event_count, recording() ? 2 : 0);
}

TEST_P(Transparency, MacroArgumentsAreEvaluatedOnlyWhileRecording)
{
    int evaluations = 0;
    BABELCALL_SCOPE(++evaluations);
    EXPECT_EQ(evaluations, recording() ? 1 : 0);
    EXPECT_EQ(count_evaluations(), recording() ? 2 : 0);
}

TEST_P(Transparency, TheSameExceptionObjectComesOut)
{
    const std::exception_ptr thrown = std::make_exception_ptr(std::range_error{"far"});
    std::exception_ptr caught;
    try {
        babelcall::trace("fail", [&] { std::rethrow_exception(thrown); });
    } catch (const std::range_error&) {
        caught = std::current_exception();
    }
    EXPECT_TRUE(caught == thrown);
    expect_values({"std::range_error: far"});
}

TEST_P(Transparency, ReferencesStayReferences)
{
    std::string text = "kept";
    decltype(auto) left = babelcall::trace("left", [&]() -> std::string& { return text; });
    decltype(auto) right =
        babelcall::trace("right", [&]() -> std::string&& { return std::move(text); });
    static_assert(std::is_same_v<decltype(left), std::string&>);
    static_assert(std::is_same_v<decltype(right), std::string&&>);
    EXPECT_EQ(&left, &right);
    EXPECT_EQ(left, "kept");
    expect_values({R"("kept")", R"("kept")"});
}

TEST_P(Transparency, ResultsAreNeitherCopiedNorMoved)
{
    struct Counted {
        int moves = 0;

        Counted() = default;
        Counted(Counted&& other) noexcept : moves{other.moves + 1} {}
    };
    EXPECT_EQ(babelcall::trace("counted", [] { return Counted{}; }).moves, 0);

    auto owned = std::make_unique<int>(5);
    const int* const address = owned.get();
    const auto received = babelcall::trace("owned", [&] { return std::move(owned); });
    EXPECT_EQ(received.get(), address);
}

TEST_P(Transparency, ImmovableResultsPassThrough)
{
    std::mutex mutex = babelcall::trace("make", [] { return std::mutex{}; });
    const std::lock_guard lock{mutex};
    EXPECT_THROW(babelcall::trace("fail", []() -> std::mutex { throw 1; }), int);
    expect_values({"<std::mutex>", "int: 1"});
}

TEST_P(Transparency, AThreadCanExitThroughATracedCall)
{
    const auto start = [](void* result) -> void* {
        babelcall::trace("quit", [result] { pthread_exit(result); });
        return nullptr;
    };
    pthread_t thread;
    ASSERT_EQ(pthread_create(&thread, nullptr, start, this), 0);
    void* result = nullptr;
    pthread_join(thread, &result);
    EXPECT_EQ(result, this);
    expect_values({"unknown: an exception left the scope"});
}

TEST_P(Transparency, BuiltInTypesAllocateNothing)
{
    const std::string text = repeated("é", 500);
    const std::map<int, std::vector<double>> table{{1, {0.5, 1e300}}, {2, std::vector(20, 0.1)}};
    const std::tuple mixed{std::optional{1.5F}, &text, 'c', "literal", 2.5L};
    const auto body = [&]() -> const auto&
    {
        BABELCALL_SCOPE(text, babelcall::named("mixed", mixed));
        return table;
    };
    keep_events = false;

    const long before = allocations_on_this_thread();
    babelcall::trace("all", body, table, mixed);
    add(1, 2);
    half(3.0);
    EXPECT_EQ(allocations_on_this_thread(), before);
    EXPECT_EQ(event_count, recording() ? 8 : 0);

    EXPECT_NE(repeated(text, 2), text);
    EXPECT_GT(allocations_on_this_thread(), before) << "The counter is not working";
}

} // namespace
