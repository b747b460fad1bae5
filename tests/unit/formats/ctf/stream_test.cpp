#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>

#include <gtest/gtest.h>
#include <unistd.h>

#include "formats/ctf/stream_writer.hpp"
#include "formats/ctf/trace_writer.hpp"

namespace babelcall::ctf {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

TEST(CtfBuffer, IntegersAreLittleEndianAndUnpadded)
{
    Buffer buffer;
    buffer.put_integer(0x0102, 1);
    buffer.put_integer(static_cast<std::uint64_t>(-2), 2);
    buffer.put_integer(0x0a0b0c0d, 4);
    EXPECT_EQ(buffer.bytes(), "\x02\xfe\xff\x0d\x0c\x0b\x0a"sv);
}

TEST(CtfBuffer, ANulDoesNotEndAString)
{
    Buffer buffer;
    buffer.put_string("a\0b"sv);
    buffer.put_string({});
    EXPECT_EQ(buffer.bytes(), "a\xef\xbf\xbdx00b\0\0"sv);
}

TEST(CtfBuffer, TheFootprintFollowsTheMemoryHeld)
{
    std::size_t footprint = 0;
    {
        Buffer buffer{footprint};
        buffer.put_bytes(std::string(10'000, 'x'));
        EXPECT_GE(footprint, 10'000U);
    }
    EXPECT_EQ(footprint, 0U);
}

TEST(CtfEventHeader, TakesTheLongFormOnlyForALargeIdOrALongGap)
{
    const auto encoded = [](std::uint32_t id, std::uint64_t time, std::uint64_t time_before) {
        Buffer buffer;
        EventHeader{Layout{}}.put(buffer, id, time, time_before);
        return std::string{buffer.bytes()};
    };
    EXPECT_EQ(encoded(3, 0x8000001, 2), "\x23\0\0\0"sv);
    EXPECT_EQ(encoded(3, 0x8000001, 1), "\x1f\x03\0\0\0\x01\0\0\x08\0\0\0\0"sv);
    EXPECT_EQ(encoded(31, 1, 1), "\x1f\x1f\0\0\0\x01\0\0\0\0\0\0\0"sv);
}

class CtfStream : public testing::Test {
protected:
    // From the layout that the metadata declares.
    static constexpr std::size_t content_size_at = 48;
    static constexpr std::size_t packet_size_at = 56;
    static constexpr std::size_t start_size = 80;
    static constexpr std::size_t event_header_size = 4;
    // What Trace Compass 11.3 opens.
    static constexpr std::size_t least_packet_size = 416;

    void TearDown() override { fs::remove_all(directory_); }

    std::string read(const char* name) const
    {
        std::ifstream file{directory_ / name, std::ios::binary};
        return {std::istreambuf_iterator<char>{file}, {}};
    }

    static std::size_t size_at(const std::string& bytes, std::size_t offset)
    {
        std::uint64_t bits = 0;
        bytes.copy(reinterpret_cast<char*>(&bits), sizeof bits, offset);
        return le64toh(bits) / 8;
    }

    void write(std::uint64_t time, std::string_view fields)
    {
        stream_.write_event(0, time, [&](Buffer& out) { out.put_bytes(fields); });
    }

    fs::path directory_ = testing::TempDir() + "babelcall-ctf-" + std::to_string(::getpid());
    std::size_t footprint_ = 0;
    TraceWriter trace_{directory_, footprint_};
    StreamWriter stream_{trace_, StreamClass{}, 0, "stream"};
};

TEST_F(CtfStream, ADeclarationIsOnDiskBeforeTheNextPacket)
{
    write(1, "a");
    EXPECT_FALSE(fs::exists(directory_));
    stream_.flush();
    EventClass late;
    late.name = "latecomer";
    trace_.declare(late);
    write(2, "b");
    stream_.flush();
    EXPECT_NE(read("metadata").find("latecomer"), std::string::npos);
}

TEST_F(CtfStream, AnEventThatFailsHalfwayIsLeftOut)
{
    write(1, "whole");
    const auto fail = [](Buffer& out) {
        out.put_bytes("half");
        throw std::length_error{"too long"};
    };
    EXPECT_THROW(stream_.write_event(0, 2, fail), std::length_error);
    stream_.finish();
    EXPECT_EQ(read("stream").substr(start_size + event_header_size, 9), "whole\0\0\0\0"sv);
}

TEST_F(CtfStream, PacketsOfAnySizeTileTheFileAndNoPacketStartSpansTwoPages)
{
    constexpr std::size_t page = 4096;
    std::mt19937 random{1};
    std::vector<std::string> payloads;
    for (int i = 0; i < 1000; ++i) {
        payloads.emplace_back(random() % (i % 2 == 0 ? 100 : 3 * page), static_cast<char>(i));
        write(1, payloads.back());
        stream_.flush();
    }
    const std::string file = read("stream");
    std::size_t offset = 0;
    for (const std::string& payload : payloads) {
        ASSERT_EQ(file.substr(offset, 4), "\xc1\x1f\xfc\xc1");
        EXPECT_LE(offset % page + start_size, page);
        const std::size_t payload_at = start_size + event_header_size;
        const std::size_t content_size = size_at(file, offset + content_size_at);
        EXPECT_EQ(file.substr(offset + payload_at, content_size - payload_at), payload);
        const std::size_t packet_size = size_at(file, offset + packet_size_at);
        EXPECT_GE(packet_size, least_packet_size);
        EXPECT_LT(packet_size - std::max(content_size, least_packet_size), start_size);
        offset += packet_size;
    }
    EXPECT_EQ(offset, file.size());
}

} // namespace
} // namespace babelcall::ctf
