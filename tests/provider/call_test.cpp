// What the records of a call mean.
#include "capture.hpp"

#include <babelcall/call.hpp>

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <set>
#include <stdexcept>
#include <thread>

namespace bank {

struct Overdrawn {};

void deposit(std::vector<int>& ledger, int amount)
{
    BABELCALL_SCOPE(ledger, amount);
    ledger.push_back(amount);
}

} // namespace bank

namespace {

using Call = Capture;

void nothing()
{
    BABELCALL_SCOPE();
}

std::string own_token()
{
    return std::to_string(getpid()) + "." + std::to_string(gettid());
}

bool is_uuid4(const std::string& text)
{
    const std::string_view shape = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";
    return std::equal(text.begin(), text.end(), shape.begin(), shape.end(), [](char c, char kind) {
        const std::string_view allowed = kind == 'x' ? "0123456789abcdef" : "89ab";
        return kind == 'x' || kind == 'y' ? allowed.find(c) != std::string_view::npos : c == kind;
    });
}

TEST_F(Call, EntryAndExitDescribeOneCall)
{
    std::vector ledger{1, 2};
    bank::deposit(ledger, 3);

    ASSERT_EQ(entries.size(), 1U);
    ASSERT_EQ(exits.size(), 1U);
    EXPECT_EQ(entries[0].function, "bank::deposit");
    EXPECT_EQ(entries[0].args, "[1, 2], 3");
    EXPECT_EQ(entries[0].kwargs, "");
    EXPECT_EQ(entries[0].thread, own_token());
    EXPECT_EQ(exits[0].call_id, entries[0].call_id);
    EXPECT_EQ(exits[0].thread, own_token());
    EXPECT_EQ(exits[0].function, "bank::deposit");
    EXPECT_EQ(exits[0].value, "(no value)");
    EXPECT_FALSE(exits[0].raised);
}

TEST_F(Call, TraceRecordsTheResult)
{
    babelcall::trace("pair", [] { return std::vector{1, 2}; });
    babelcall::trace(std::string{"void"}, [] {});
    ASSERT_EQ(exits.size(), 2U);
    EXPECT_EQ(exits[0].value, "[1, 2]");
    EXPECT_EQ(exits[1].function, "void");
    EXPECT_EQ(exits[1].value, "(no value)");
}

TEST_F(Call, NamesAreCleanedLikeValues)
{
    babelcall::trace("\xff" + repeated("n", 5000), [] {});
    EXPECT_EQ(entries.at(0).function, "�xff" + repeated("n", 196) + "…");
    EXPECT_EQ(exits.at(0).function, entries.at(0).function);
}

TEST_F(Call, TraceRecordsTheTypeAndMessageOfAnException)
{
    const auto recorded = [this](const auto& thrown) {
        EXPECT_ANY_THROW(babelcall::trace("fail", [&]() -> int { throw thrown; }));
        EXPECT_TRUE(exits.back().raised);
        return exits.back().value;
    };
    EXPECT_EQ(recorded(std::out_of_range{"index 3"}), "std::out_of_range: index 3");
    EXPECT_EQ(recorded(std::logic_error{repeated("m", 999)}),
              "std::logic_error: " + repeated("m", 182) + "…");
    EXPECT_EQ(recorded(bank::Overdrawn{}), "bank::Overdrawn: (no message)");
    EXPECT_EQ(recorded("text"), "char const*: text");
    EXPECT_EQ(recorded(42), "int: 42");
}

TEST_F(Call, AScopeIsRaisedOnlyIfTheExceptionLeavesIt)
{
    struct Cleanup {
        ~Cleanup() { nothing(); }
    };
    const auto fail = [] {
        BABELCALL_SCOPE();
        const Cleanup cleanup;
        throw bank::Overdrawn{};
    };
    EXPECT_THROW(fail(), bank::Overdrawn);

    ASSERT_EQ(exits.size(), 2U);
    EXPECT_FALSE(exits[0].raised);
    EXPECT_TRUE(exits[1].raised);
    EXPECT_EQ(exits[1].value, "unknown: an exception left the scope");
}

TEST_F(Call, DurationLiesBetweenReadingsOfTheMonotonicClock)
{
    using Clock = std::chrono::steady_clock;
    const auto before = Clock::now();
    const std::chrono::nanoseconds inside = babelcall::trace("sleep", [] {
        const auto start = Clock::now();
        std::this_thread::sleep_for(std::chrono::milliseconds{2});
        return Clock::now() - start;
    });
    const std::chrono::nanoseconds outside = Clock::now() - before;

    const std::chrono::nanoseconds recorded{exits.at(0).duration_ns};
    EXPECT_TRUE(inside <= recorded && recorded <= outside) << recorded.count();
}

TEST_F(Call, CpuIsTheOneThatRunsTheThread)
{
    cpu_set_t allowed;
    ASSERT_EQ(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &allowed)) {
            cpu_set_t one;
            CPU_ZERO(&one);
            CPU_SET(cpu, &one);
            ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
            nothing();
            EXPECT_EQ(entries.back().cpu, cpu);
        }
    }
    sched_setaffinity(0, sizeof(allowed), &allowed);
}

TEST_F(Call, EveryCallOnEveryThreadHasItsOwnUuid4)
{
    std::vector<std::string> tokens(4);
    std::vector<std::thread> threads;
    threads.reserve(tokens.size());
    for (std::string& token : tokens) {
        threads.emplace_back([&token] {
            token = own_token();
            for (int i = 0; i < 5000; ++i) {
                babelcall::trace(token, [] {});
            }
        });
    }
    for (std::thread& thread : threads) {
        thread.join();
    }

    std::set<std::string> ids;
    std::set<std::pair<std::size_t, char>> digits;
    for (const Entry& entry : entries) {
        ASSERT_TRUE(is_uuid4(entry.call_id)) << entry.call_id;
        ASSERT_EQ(entry.thread, entry.function);
        ids.insert(entry.call_id);
        for (std::size_t place = 0; place < entry.call_id.size(); ++place) {
            digits.emplace(place, entry.call_id[place]);
        }
    }
    EXPECT_EQ(ids.size(), 20000U);
    // Thirty free digits, the variant, the version and four hyphens.
    EXPECT_EQ(digits.size(), 30U * 16 + 4 + 1 + 4);
}

TEST_F(Call, AChildHasItsOwnTokenAndLeavesOpenCallsToItsParent)
{
    const pid_t child = babelcall::trace("fork", fork);
    if (child == 0) {
        nothing();
        _exit(exits.size() == 1 && exits[0].thread == own_token() ? 0 : 1);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
    EXPECT_EQ(exits.at(0).value, std::to_string(child));
}

TEST_F(Call, ARecordingThatStartsInMidCallSeesOnlyLaterCalls)
{
    listen(false);
    babelcall::trace("outer", [this] {
        BABELCALL_SCOPE();
        listen(true);
        babelcall::trace("inner", [] {});
    });
    EXPECT_EQ(event_count, 2);
    EXPECT_EQ(exits.at(0).function, "inner");
}

TEST_F(Call, ARecordingThatStopsInMidCallSeesOnlyTheEntry)
{
    const int result = babelcall::trace("outer", [this] {
        listen(false);
        return 7;
    });
    EXPECT_EQ(result, 7);
    EXPECT_EQ(entries.size(), 1U);
    EXPECT_TRUE(exits.empty());
}

TEST_F(Call, EitherEventCanBeRecordedAlone)
{
    listen_to_entries(false);
    babelcall::trace("first", [] { return 1; });
    listen_to_entries(true);
    listen_to_exits(false);
    babelcall::trace("second", [] { return 2; });

    EXPECT_EQ(event_count, 2);
    EXPECT_EQ(exits.at(0).function, "first");
    EXPECT_EQ(entries.at(0).function, "second");
}

} // namespace
