#include <algorithm>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "formats/ouroboros/trace_reader.hpp"
#include "io/memory_input.hpp"
#include "recordings.hpp"
#include "transcript.hpp"

namespace babelcall::ouroboros {
namespace {

using namespace std::literals;

constexpr std::size_t small_window = 256;

test::Transcript read(std::string_view text, std::size_t piece_size = 1 << 20)
{
    io::MemoryInput input{text, piece_size};
    TraceReader reader{input, "input", {.window = small_window}};
    return test::transcribe(reader, [&] { return test::spell(reader.time(), reader.current()); });
}

std::string start_of(const std::string& name, std::size_t size)
{
    return test::read_recording("ouroboros/" + name + ".debug.info").substr(0, size);
}

TEST(OuroborosReader, TruncationAtAnyByteLosesOnlyTheCutLine)
{
    const std::string text = start_of("py_values_two_runs", 3000);
    for (std::size_t size = text.find('\n'); size < text.size(); ++size) {
        const std::string_view cut = std::string_view{text}.substr(0, size);
        const auto records = read(cut).records;
        const auto malformed = std::ranges::count_if(records, [](const std::string& record) {
            return record.find("ouroboros:malformed") != std::string::npos;
        });
        const bool is_between_lines = cut.ends_with('\n') || text[size] == '\n';
        ASSERT_EQ(records.size(), std::ranges::count(cut, '\n') + (cut.ends_with('\n') ? 0 : 1));
        ASSERT_EQ(malformed, is_between_lines ? 0 : 1) << "cut at " << size;
    }
}

TEST(OuroborosReader, AFileWithOnlyATornLineIsAnErrorThatQuotesIt)
{
    const std::string text = start_of("go_pipeline", 60);
    const test::Transcript cut = read(text);
    EXPECT_THAT(cut.error, testing::HasSubstr("JSON lines, starting `{\"p\":\"in\""));
}

TEST(OuroborosReader, APieceMayStartWithAnyKindOfBlank)
{
    for (const char* blank : {"\n", "\r\n", " \n", " "}) {
        EXPECT_THAT(read(blank + R"({"p":"out","id":"1"})"s + '\n').records,
                    testing::ElementsAre(testing::HasSubstr("call_id=1")));
    }
}

TEST(OuroborosReader, ALineLongerThanABlockIsRead)
{
    const std::string value(300'000, 'v');
    const auto records = read(R"({"p":"out","id":"1","r":")" + value + "\"}\n", 1000).records;
    EXPECT_THAT(records, testing::ElementsAre(testing::HasSubstr(" value=" + value + ' ')));
}

// Where a piece ends decides whether a line takes the batched path or the tolerant one.
RC_GTEST_PROP(OuroborosReader, InputSplitAnywhereReadsTheSameEvenIfDamaged, ())
{
    const auto name = *rc::gen::element("cpp_threads"s, "js_promises"s, "py_values_two_runs"s,
                                        "cs_two_processes"s, "kernel_ring"s);
    std::string text = start_of(name, 20'000);
    for (int damage = *rc::gen::inRange(0, 20); damage > 0; --damage) {
        text[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(300, text.size()))] =
            *rc::gen::elementOf("\"\\\n{}[],: 0x\xff\0"s);
    }
    RC_ASSERT(read(text, *rc::gen::inRange<std::size_t>(1, 300)) == read(text));
}

} // namespace
} // namespace babelcall::ouroboros
