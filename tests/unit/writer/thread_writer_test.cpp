#include <memory>
#include <thread>

#include <gmock/gmock.h>

#include "drain/shared_reads.hpp"
#include "writer/test_writer.h"

// The expected words follow wire/shared_memory.h.
namespace babelcall::record {
namespace {

class ThreadWriter : public testing::Test {
protected:
    struct Memory {
        SharedMemory header;
        Chunk chunks[2];
    };

    /// A thread of its own starts with no chunk, and ends as a program's would.
    template <typename Work>
    void on_new_thread(Work work)
    {
        record_into(&memory->header, 2);
        std::thread{work}.join();
    }

    static std::uint64_t kind_at(const Chunk& chunk, std::size_t word)
    {
        return chunk.words[word] % (1 << RECORD_KIND_BITS);
    }

    static std::string_view first_text(const Chunk& chunk)
    {
        std::string_view texts = bytes_of(std::span{chunk.words}.subspan(5));
        return take_text(texts);
    }

    std::unique_ptr<Memory> memory = std::make_unique<Memory>();
    const Chunk& first = memory->chunks[0];
};

TEST_F(ThreadWriter, AThreadsEndFollowsItsRecordsAndClosesItsChunk)
{
    on_new_thread([] { write_text(7, "name"); });
    EXPECT_EQ(kind_at(first, 0), RECORD_THREAD_NAME);
    EXPECT_THAT((std::array{first.words[1], first.words[2]}), testing::ElementsAre(6, 7));
    EXPECT_EQ(first_text(first), "name");
    EXPECT_EQ(kind_at(first, 6), RECORD_THREAD_END);
    EXPECT_EQ(first.size, 11);
    EXPECT_EQ(first.state, CHUNK_CLOSED);
    EXPECT_EQ(first.owner.pid, getpid());
}

TEST_F(ThreadWriter, ALongTextIsCutBeforeACharacter)
{
    const std::string text = std::string(MOST_TEXT_BYTES - 1, 'a') + "é";
    on_new_thread([&] { write_text(0, text.c_str()); });
    EXPECT_EQ(first_text(first), text.substr(0, MOST_TEXT_BYTES - 1));
}

TEST_F(ThreadWriter, RecordsWithoutRoomAreCountedInTheLastChunk)
{
    const std::string text(MOST_TEXT_BYTES, 'a');
    on_new_thread([&] {
        // A chunk holds two of these.
        for (int i = 0; i < 4; ++i) {
            EXPECT_TRUE(write_text(0, text.c_str()));
        }
        memory->header.is_stalled = 1;
        EXPECT_FALSE(write_text(0, text.c_str()));
        EXPECT_EQ(memory->chunks[1].lost, 1);
    });
    EXPECT_EQ(first.lost, 0);
    EXPECT_EQ(memory->chunks[1].sequence, 1);
}

TEST_F(ThreadWriter, AnInterruptingRecordTakesAChunkOfItsOwn)
{
    on_new_thread([] { write_text_within_record("handler"); });
    EXPECT_EQ(first_text(memory->chunks[1]), "handler");
    EXPECT_EQ(memory->chunks[1].owner.thread, first.owner.thread);
}

} // namespace
} // namespace babelcall::record
