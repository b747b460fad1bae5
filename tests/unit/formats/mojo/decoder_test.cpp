#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "formats/mojo/profile_reader.hpp"
#include "io/memory_input.hpp"
#include "recordings.hpp"
#include "transcript.hpp"

namespace babelcall::mojo {
namespace {

using namespace std::literals;
using testing::ElementsAre;
using testing::HasSubstr;

test::Transcript decode(std::string_view bytes, std::size_t piece_size = 1 << 20)
{
    io::MemoryInput input{bytes, piece_size};
    ProfileReader reader{input, "input", {}};
    return test::transcribe(reader, [&] { return test::spell(reader.time(), reader.current()); });
}

/// Each sample's function names, joined.
std::vector<std::string> stacks(std::string_view bytes)
{
    io::MemoryInput input{bytes};
    ProfileReader reader{input, "input", {}};
    std::vector<std::string> found;
    while (reader.advance() != io::ReadStatus::End) {
        if (const auto* const sample = std::get_if<Sample>(&reader.current())) {
            std::string& names = found.emplace_back();
            for (const Frame* const frame : sample->frames) {
                names += frame->function;
            }
        }
    }
    return found;
}

// Events, by the format's description. Numbers below 64 take one byte.
const std::string header = "MOJ\4";
const std::string metric = "\x09\x01";
const std::string repeat = "\x0d";

std::string begin(char pid = 1, const std::string& thread = "t")
{
    return std::string{'\2', pid, '\0'} + thread + '\0';
}

std::string define(const std::string& key, const std::string& function,
                   const std::string& filename = "a.py")
{
    return "\x0b\x02" + filename + "\0\x0b\x03"s + function + "\0\x03"s + key + "\2\3\1\0\0\0"s;
}

std::string use(const std::string& key)
{
    return '\5' + key;
}

TEST(MojoDecoder, LatestDefinitionOfAKeyWins)
{
    EXPECT_THAT(stacks(header + begin() + define("\1", "f") + use("\1") + define("\1", "g") +
                       use("\1") + metric),
                ElementsAre("fg"));
}

TEST(MojoDecoder, EachProcessHasItsOwnKeys)
{
    EXPECT_THAT(stacks(header + begin(1) + define("\1", "f") + use("\1") + metric + begin(2) +
                       define("\1", "g") + use("\1") + metric + begin(1) + use("\1") + metric),
                ElementsAre("f", "g", "f"));
}

TEST(MojoDecoder, DefinitionsAheadOfAStackBelongToItsProcess)
{
    EXPECT_THAT(stacks(header + define("\1", "f") + begin(1) + use("\1") + metric +
                       define("\1", "g") + begin(2) + use("\1") + metric + begin(1) + use("\1") +
                       metric),
                ElementsAre("f", "g", "f"));
}

TEST(MojoDecoder, KeysHaveSixtyFourBits)
{
    const std::string greatest = "\xbf" + std::string(8, '\xff') + '\3';
    const std::string half = "\xbf" + std::string(8, '\xff') + '\1';
    EXPECT_THAT(stacks(header + begin() + define(greatest, "f") + define(half, "g") +
                       use(greatest) + use(half) + metric),
                ElementsAre("fg"));
    EXPECT_THAT(decode(header + begin() + use("\xbf" + std::string(8, '\xff') + '\4')).error,
                HasSubstr("byte 9: a number has more than 64 bits"));
}

TEST(MojoDecoder, TheDescriptionsExampleIsMinus131)
{
    EXPECT_THAT(decode(header + begin() + "\x0a\xc3\x02").records,
                ElementsAre(HasSubstr("memory_bytes=-131")));
}

TEST(MojoDecoder, ARepeatDropsTheNativeTailAndFollowsItsOwnThread)
{
    const std::string frames = define("\1", "f") + define("\2", "N", "libc.so") + define("\3", "g");
    EXPECT_THAT(stacks(header + begin() + frames + use("\2") + use("\1") + use("\2") + "\6K\0"s +
                       metric + begin(1, "other") + repeat + metric + begin() + repeat + use("\3") +
                       metric + begin() + repeat + metric),
                ElementsAre("NfNK", "", "Nfg", "Nfg"));
}

TEST(MojoDecoder, DefinitionsMayInterruptATasksFrames)
{
    const auto records = decode(header + begin() + "\x0e\7\0\2"s + define("\1", "f") + use("\1") +
                                define("\2", "g") + use("\2") + "\x10\7" + use("\1") + metric)
                             .records;
    EXPECT_THAT(records, ElementsAre(testing::ContainsRegex("task_id=7 name= .*=f .*=g "),
                                     HasSubstr("task_id=7 stack_id=1 frames=[ function=f")));
}

TEST(MojoDecoder, ATaskThatGoesAfterTheMetricsComesAfterTheSample)
{
    EXPECT_THAT(decode(header + begin() + metric + "\x0e\7\0\0"s + begin() + metric).records,
                ElementsAre(HasSubstr("1000 mojo:sample"), HasSubstr("1000 mojo:task_stack"),
                            HasSubstr("2000 mojo:sample")));
}

TEST(MojoDecoder, WhatMakesNoSenseIsAnErrorWithItsOffset)
{
    EXPECT_THAT(decode(header + begin() + use("\7")).error, HasSubstr("byte 9: frame 7 is used"));
    EXPECT_THAT(decode(header + metric).error, HasSubstr("byte 4: event 9 is outside any sample"));
    EXPECT_THAT(decode("MOJ\3" + begin() + repeat).error, HasSubstr("not exist in MOJO version 3"));
    EXPECT_THAT(decode(header + begin() + "\x0e\7\0\2"s + metric).error, HasSubstr("fewer frames"));
}

TEST(MojoDecoder, TruncationAtAnyByteGivesTheWholeSamplesBeforeIt)
{
    for (const char* name : {"v4_synth_tasks", "v3_full", "v1_native"}) {
        const std::string bytes = test::read_recording("mojo/"s + name + ".mojo").substr(0, 2500);
        const auto all = decode(bytes).records;
        std::size_t count = 0;
        for (std::size_t size = 0; size < bytes.size(); ++size) {
            const test::Transcript cut = decode(bytes.substr(0, size));
            ASSERT_EQ(cut.error, "") << name << " cut at " << size;
            ASSERT_GE(cut.records.size(), count) << name << " cut at " << size;
            count = cut.records.size();
            ASSERT_TRUE(std::equal(cut.records.begin(), cut.records.end(), all.begin()))
                << name << " cut at " << size;
        }
        EXPECT_GT(count, 3U);
    }
}

RC_GTEST_PROP(MojoDecoder, InputSplitAnywhereDecodesTheSameEvenIfDamaged, ())
{
    const auto name = *rc::gen::element("v4_synth_tasks"s, "v4_synth_edges"s, "v3_native_kernel"s);
    std::string bytes = test::read_recording("mojo/" + name + ".mojo").substr(0, 6000);
    if (*rc::gen::arbitrary<bool>()) {
        bytes[*rc::gen::inRange<std::size_t>(4, bytes.size())] = *rc::gen::arbitrary<char>();
    }
    RC_ASSERT(decode(bytes, *rc::gen::inRange<std::size_t>(1, 300)) == decode(bytes));
}

} // namespace
} // namespace babelcall::mojo
