#include <cstring>
#include <string>

#include <gtest/gtest.h>

#include "io/spill_queue.hpp"

namespace babelcall::io {
namespace {

TEST(SpillQueue, BytesComeBackInOrderWithTheirChangesFromMemoryAndFromTheFile)
{
    SpillQueue queue{1 << 20};
    std::string expected;
    std::string taken;
    const auto take = [&](std::size_t until) {
        while (taken.size() < until) {
            const std::string_view items = queue.front();
            taken += items;
            queue.pop(items.size());
        }
    };
    for (std::size_t i = 0; i < 6000; ++i) {
        const std::string item(i == 3000 ? 1 << 20 : i % 2000, static_cast<char>('a' + i % 26));
        queue.push(item.size() + 10, [&](char* end) { return end + item.copy(end, item.size()); });
        expected += item;
        if (const std::size_t middle = (taken.size() + expected.size()) / 2; i % 7 == 6) {
            queue.replace(middle, expected[middle] = '!');
        }
        if (i % 2500 == 2499) {
            take(expected.size() / 2);
        }
    }
    take(expected.size());
    EXPECT_TRUE(queue.empty());
    EXPECT_TRUE(taken == expected);
}

} // namespace
} // namespace babelcall::io
