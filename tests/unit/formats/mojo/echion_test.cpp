#include <fmt/format.h>
#include <gmock/gmock.h>

#include "formats/austin_text/text_parser.hpp"
#include "formats/mojo/profile_reader.hpp"
#include "io/memory_input.hpp"

namespace babelcall::mojo {
namespace {

using testing::ElementsAre;

/// The microseconds of each sample, and before it what it reports. Text is the shortest way to
/// write a profile.
std::vector<std::string> story_of(const std::string& lines,
                                  const std::string& metadata = "# mode: wall\n")
{
    const std::string text = metadata + lines;
    io::MemoryInput input{text};
    const auto make_parser = [](io::Input& bytes, const std::string& name, bool) {
        return std::make_unique<austin_text::TextParser>(bytes, name, true, Mode::Unknown);
    };
    ProfileReader reader{input, "input", {.make_parser = make_parser}};
    std::vector<std::string> story;
    while (reader.advance() == io::ReadStatus::Data) {
        const Record& record = reader.current();
        if (std::holds_alternative<Sample>(record)) {
            story.push_back(std::to_string(reader.time() / 1000));
        } else if (const auto* const task = std::get_if<TaskStack>(&record)) {
            story.push_back(task->frames.empty()
                                ? fmt::format("{} gone", task->task_id)
                                : fmt::format("{} {} in {}", task->task_id, task->name,
                                              task->frames.back()->function));
        } else if (const auto* const edge = std::get_if<TaskWaiters>(&record)) {
            story.push_back(fmt::format("{} awaits {}", edge->waiters[0], edge->task_id));
        }
    }
    return story;
}

std::string waiting(const char* task, int gap = 10, const char* function = "f")
{
    return fmt::format("P1;TMain;a.py:run:1;:{}:0;a.py:{}:2 {}\n", task, function, gap);
}

TEST(Echion, ALoneThreadsRoundEndsWhenATaskComesAgain)
{
    EXPECT_THAT(story_of(waiting("a") + waiting("b") + waiting("b") + waiting("a")),
                ElementsAre("1 a in f", "10", "2 b in f", "10", "20", "20"));
}

TEST(Echion, TasksMayShareAName)
{
    const std::string round = "P1;Tsampler 10\n" + waiting("w") + waiting("w");
    EXPECT_THAT(story_of(round + round),
                ElementsAre("10", "1 w in f", "10", "2 w in f", "10", "20", "20", "20"));
}

TEST(Echion, ATaskGoesInTheFirstRoundWithoutIt)
{
    EXPECT_THAT(story_of(waiting("a") + waiting("b") + waiting("b", 11, "g") + "P1;TMain 12\n"),
                ElementsAre("1 a in f", "10", "2 b in f", "10", "2 b in g", "1 gone", "21",
                            "2 gone", "33"));
}

TEST(Echion, AGatheringTaskIsReportedOnceAndAwaitsTheOthers)
{
    const std::string start = "P1;TMain;:main:0;a.py:gather:1;";
    EXPECT_THAT(story_of(start + ":a:0;a.py:f:2;:<invalid>:0 10\n" + start + ":b:0 10\n"),
                ElementsAre("1 main in gather", "2 a in <invalid>", "1 awaits 2", "10", "3 b in b",
                            "1 awaits 3", "10"));
}

TEST(Echion, ACpuProfileAndAustinsOwnHaveNoTasks)
{
    EXPECT_THAT(story_of(waiting("a") + waiting("b"), "# mode: cpu\n"), ElementsAre("10", "10"));
    EXPECT_THAT(story_of(waiting("a"), "# austin: 3.7.0\n# mode: wall\n"), ElementsAre("10"));
}

} // namespace
} // namespace babelcall::mojo
