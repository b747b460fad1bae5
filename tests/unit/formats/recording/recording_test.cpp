#include <gtest/gtest.h>
#include <unistd.h>

#include "formats/recording/layout.hpp"
#include "formats/recording/reader.hpp"
#include "formats/recording/writer.hpp"

namespace babelcall::recording {
namespace {

TEST(Recording, EveryBatchIsReadWhereverItsPacketsEnd)
{
    const auto directory =
        std::filesystem::path{testing::TempDir()} / ("recording-" + std::to_string(::getpid()));
    std::filesystem::create_directory(directory);
    const std::string records(batch::most_bytes, '0');
    Writer writer{directory, "app", 0, 1};
    std::uint64_t written = 0;
    for (std::int64_t count = 1; count < 10; ++count) {
        for (std::int64_t i = 0; i < count; ++i) {
            writer.write({.first_record = written++, .records = records});
        }
        writer.advance_to(count + 1);
    }

    std::uint64_t read = 0;
    for (StreamReader reader{directory / batches_file, 0}; reader.advance(); ++read) {
        EXPECT_EQ(reader.event().first_record, read);
    }
    EXPECT_EQ(read, written);
    std::filesystem::remove_all(directory);
}

} // namespace
} // namespace babelcall::recording
