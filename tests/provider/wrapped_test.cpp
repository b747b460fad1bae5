// The replacements for Ouroboros's runtimes, called as its wrapper would call them.
#include "capture.hpp"

#include <babelcall/ouroboros/ouroboros_runtime.h>
#include <babelcall/ouroboros/ouroboros_runtime.hpp>

#include <pthread.h>

#include <cerrno>
#include <csetjmp>
#include <memory>
#include <stdexcept>

namespace {

using Wrapped = Capture;

void echo(const std::string& text)
{
    struct _ouro_call __ouro __attribute__((cleanup(_ouro_emit)));
    _ouro_enter(&__ouro, "echo", "%s", text.c_str());
    _ouro_set_result(&__ouro, "%s", text.c_str());
}

TEST_F(Wrapped, CCutsArgumentsAt511BytesAndAResultAt255)
{
    echo(repeated("a", 1000));
    echo(repeated("€", 300));
    echo("caf\xe9");

    EXPECT_EQ(entries.at(0).args, repeated("a", 511));
    EXPECT_EQ(exits.at(0).value, repeated("a", 255));
    EXPECT_EQ(entries.at(1).args, repeated("€", 170));
    EXPECT_EQ(exits.at(1).value, repeated("€", 85));
    EXPECT_EQ(exits.at(2).value, "caf�xe9");
}

std::jmp_buf landing;

void jump()
{
    char __ouro __attribute__((cleanup(_ouro_min_exit))) = _ouro_min_enter("jump");
    std::longjmp(landing, 1);
}

void land()
{
    char __ouro __attribute__((cleanup(_ouro_min_exit))) = _ouro_min_enter("land");
    if (setjmp(landing) == 0) {
        jump();
    }
}

TEST_F(Wrapped, AMinimalExitFindsItsEntryAfterLongjmp)
{
    land();
    ASSERT_EQ(event_count, 3);
    EXPECT_EQ(exits.at(0).function, "land");
    EXPECT_EQ(exits.at(0).call_id, entries.at(0).call_id);
}

TEST_F(Wrapped, CppCutsAValueAt200BytesAndTheListAt3000)
{
    EXPECT_EQ(_ouro::repr(repeated("a", 200)), repeated("a", 200));
    EXPECT_EQ(_ouro::repr(repeated("a", 5000)), repeated("a", 200) + "…");
    EXPECT_EQ(_ouro::repr(repeated("€", 100)), repeated("€", 66) + "…");

    const _ouro::Scope scope("long", repeated("a", 4000));
    EXPECT_EQ(entries.at(0).args, repeated("a", 3000));
}

TEST_F(Wrapped, CppCutsAnExceptionAt600Bytes)
{
    const auto fail = [] {
        _ouro::Scope scope("fail", "");
        try {
            throw std::range_error{repeated("a", 1000)};
        } catch (...) {
            scope.note();
            throw;
        }
    };
    EXPECT_THROW(fail(), std::range_error);
    EXPECT_EQ(exits.at(0).value, ("std::range_error: " + repeated("a", 600)).substr(0, 600));
}

TEST_F(Wrapped, OlderCodeWithNoHandlerStillRaises)
{
    const auto fail = [] {
        const _ouro::Scope scope("fail", "");
        throw std::range_error{"unseen"};
    };
    EXPECT_THROW(fail(), std::range_error);
    EXPECT_TRUE(exits.at(0).raised);
    EXPECT_EQ(exits.at(0).value, "unknown: an exception left the scope");
}

TEST_F(Wrapped, AThreadMayExitThroughTheHandler)
{
    const auto leave = [](void* result) -> void* {
        _ouro::Scope scope("leave", "");
        try {
            pthread_exit(result);
        } catch (...) {
            scope.note();
            throw;
        }
    };
    pthread_t thread{};
    void* result = nullptr;
    ASSERT_EQ(pthread_create(&thread, nullptr, leave, this), 0);
    ASSERT_EQ(pthread_join(thread, &result), 0);
    EXPECT_EQ(result, this);
    EXPECT_EQ(event_count, 2);
}

TEST_F(Wrapped, BuffersAreNeitherReadNorDrained)
{
    const std::shared_ptr<char> byte = std::make_shared<char>('a');
    std::ostringstream address;
    address << static_cast<void*>(byte.get());
    EXPECT_EQ(_ouro::repr(byte.get()), address.str());
    EXPECT_EQ(_ouro::repr(byte), address.str());
    EXPECT_EQ(_ouro::repr(static_cast<const char*>(nullptr)), "(null)");

    std::stringbuf input{"unread"};
    _ouro::repr(&input);
    EXPECT_EQ(input.in_avail(), 6);
}

struct Unruly {
    int* insertions;
};

std::ostream& operator<<(std::ostream& /*stream*/, const Unruly& unruly)
{
    ++*unruly.insertions;
    errno = ERANGE;
    throw std::runtime_error{"cannot write"};
}

TEST_F(Wrapped, AnOperatorRunsOnlyWhileRecordingAndCannotDisturbTheProgram)
{
    int insertions = 0;
    errno = 0;
    const std::string text = _ouro::repr(Unruly{&insertions});
    EXPECT_EQ(errno, 0);
    EXPECT_EQ(text, "<...>");
    listen(false);
    _ouro::repr(Unruly{&insertions});
    EXPECT_EQ(insertions, 1);
}

} // namespace
