#include <algorithm>
#include <map>
#include <random>
#include <variant>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "analysis/span_builder.hpp"
#include "model/frame_table.hpp"

namespace babelcall::analysis {
namespace {

using Record = std::variant<model::CallEntry, model::CallExit, model::Sample, model::TaskStack>;
using Records = std::vector<std::pair<std::int64_t, Record>>;

constexpr std::array<std::string_view, 4> functions{"a", "b", "c", "d"};
const model::Origin origin{.name = "input"};

void deliver(model::RecordHandler& handler, std::int64_t time, const Record& record)
{
    const model::Stamp stamp{origin, time};
    if (const auto* const entry = std::get_if<model::CallEntry>(&record)) {
        handler.on_call_entry(stamp, *entry);
    } else if (const auto* const exit = std::get_if<model::CallExit>(&record)) {
        handler.on_call_exit(stamp, *exit);
    } else if (const auto* const sample = std::get_if<model::Sample>(&record)) {
        handler.on_sample(stamp, *sample);
    } else {
        handler.on_task_stack(stamp, std::get<model::TaskStack>(record));
    }
}

/// What views are told. A call is known by its arguments.
struct View final : SpanHandler {
    struct Call {
        std::string function;
        std::string caller;
        std::string fate;
        std::uint64_t length = 0;

        bool operator==(const Call&) const = default;
    };

    /// The last conditions apply first.
    explicit View(const Records& records, std::initializer_list<Conditions> selections = {})
    {
        SpanBuilder builder{*this};
        for (const Conditions& conditions : selections) {
            builder.select(std::make_shared<Conditions>(conditions));
        }
        for (const auto& [time, record] : records) {
            deliver(builder, time, record);
        }
        builder.on_still_recording({origin, 1000});
        builder.finish();
        warnings = builder.warnings();
        for (const Function& function : builder.catalog().functions()) {
            known_functions += function.name;
        }
    }

    void on_begin(const Span& span) override
    {
        if (span.is_call()) {
            calls[std::string{span.args}] = {span.function->name,
                                             std::string{span.caller ? span.caller->args : ""}};
        }
    }

    void on_end(const Span& span, const SpanEnd& end) override
    {
        if (end.is_exit()) {
            settle(span, end.outcome == SpanOutcome::Raised ? "raised" : "returned",
                   end.duration_ns);
        }
    }

    void on_unfinished(const Span& span, const UnfinishedCall& call) override
    {
        settle(span, call.state == Unfinished::Running ? "running" : "abandoned", call.open_ns);
    }

    void settle(const Span& span, const char* fate, std::uint64_t length)
    {
        calls[std::string{span.args}].fate = fate;
        calls[std::string{span.args}].length = length;
    }

    void on_sample(const PlacedSample& sample) override
    {
        std::string& stack = stacks[sample.record.time_us];
        for (const Site& site : sample.stack) {
            stack += site.function->name;
        }
    }

    std::vector<std::string> warnings;
    std::string known_functions;
    std::map<std::string, Call> calls;
    /// A sample is known by its time. Each letter is a frame.
    std::map<std::int64_t, std::string> stacks;
};

class SelectionTest : public testing::Test {
protected:
    std::size_t below(std::size_t bound) { return random() % bound; }
    std::string_view kept(std::string text) { return texts.emplace_back(std::move(text)); }

    /// Sets it to one function, now and then.
    std::string choose(std::optional<text::Pattern>& pattern)
    {
        std::string name{below(4) == 0 ? functions[below(functions.size())] : ""};
        if (!name.empty()) {
            pattern.emplace("pattern", std::vector{name}, false);
        }
        return name;
    }

    void choose_conditions(std::uint32_t seed)
    {
        random.seed(seed);
        function = choose(conditions.function);
        ignore = choose(conditions.ignore);
        hide = choose(conditions.hide);
        show = choose(conditions.show);
        show_from = choose(conditions.show_from);
        if (below(3) == 0) {
            conditions.max_depth = 1 + below(3);
        }
    }

    /// The frames that stay of a stack, by pprof's meaning of the words; or none if it goes.
    std::optional<std::string> shown_part(std::string stack) const
    {
        const std::size_t start = stack.find(show_from);
        if (start == std::string::npos ||
            (!ignore.empty() && stack.find(ignore) != std::string::npos)) {
            return std::nullopt;
        }
        stack.erase(0, start);
        std::erase_if(stack, [&](char name) { return is_hidden(name); });
        return stack;
    }

    bool is_hidden(char name) const
    {
        return name == hide[0] || (!show.empty() && name != show[0]);
    }

    /// Two threads, which now and then leave calls by `longjmp`, and end with calls open.
    Records make_calls()
    {
        Records records;
        std::array<std::vector<std::pair<std::int64_t, model::CallEntry>>, 2> stacks;
        for (std::int64_t time = 0; time < 80; ++time) {
            const std::size_t thread = below(2);
            auto& stack = stacks[thread];
            if (stack.empty() || below(5) < 3) {
                const std::string_view id = kept(std::to_string(time));
                stack.emplace_back(time, model::CallEntry{id, thread ? "1.1" : "1.2",
                                                          functions[below(functions.size())], id});
                records.emplace_back(time, stack.back().second);
                continue;
            }
            stack.resize(below(4) == 0 ? 1 + below(stack.size()) : stack.size());
            const auto [begin, entry] = stack.back();
            stack.pop_back();
            records.emplace_back(
                time, model::CallExit{.call_id = entry.call_id,
                                      .thread = entry.thread,
                                      .function = below(4) == 0 ? "" : entry.function,
                                      .outcome = static_cast<model::Outcome>(below(2)),
                                      .duration_ns = static_cast<std::uint64_t>(time - begin)});
        }
        return records;
    }

    model::Frames make_frames(std::size_t least)
    {
        auto& stack = frame_lists.emplace_back(least + below(4));
        for (const model::Frame*& frame : stack) {
            frame = frames.intern({functions[below(functions.size())], "x.py"});
        }
        return stack;
    }

    std::mt19937 random;
    Conditions conditions;
    std::string function, ignore, hide, show, show_from;
    std::deque<std::string> texts;
    model::FrameTable frames;
    std::deque<std::vector<const model::Frame*>> frame_lists;
};

RC_GTEST_FIXTURE_PROP(SelectionTest, FilteringCallsThenViewingEqualsViewingThenFiltering,
                      (std::uint32_t seed))
{
    choose_conditions(seed);
    if (below(3) == 0) {
        conditions.outcome = static_cast<Conditions::Outcome>(below(3));
    }
    if (below(3) == 0) {
        conditions.min_duration_ns = below(20);
    }
    const Records records = make_calls();
    const View whole{records};

    std::map<std::string, View::Call> wanted;
    for (const auto& [id, call] : whole.calls) {
        std::string stack;
        for (std::string each = id; !each.empty(); each = whole.calls.at(each).caller) {
            stack.insert(0, whole.calls.at(each).function);
        }
        const auto shown = shown_part(stack);
        const auto outcome = call.fate == "returned" ? Conditions::Outcome::Returned
                             : call.fate == "raised" ? Conditions::Outcome::Raised
                                                     : Conditions::Outcome::Unknown;
        if (shown && !is_hidden(stack.back()) && call.function.starts_with(function) &&
            shown->size() <= conditions.max_depth.value_or(SIZE_MAX) &&
            conditions.outcome.value_or(outcome) == outcome &&
            call.length >= conditions.min_duration_ns.value_or(0)) {
            wanted[id] = call;
        }
    }
    for (auto& [id, call] : wanted) {
        while (!call.caller.empty() && !wanted.contains(call.caller)) {
            call.caller = whole.calls.at(call.caller).caller;
        }
    }
    const View selected{records, {conditions}};
    RC_ASSERT(selected.calls == wanted);
    RC_ASSERT(hide.empty() || selected.known_functions.find(hide) == std::string::npos);
    RC_ASSERT((View{records, {{.min_duration_ns = 0}, conditions}}.calls == wanted));
}

RC_GTEST_FIXTURE_PROP(SelectionTest, FilteringSamplesThenViewingEqualsViewingThenFiltering,
                      (std::uint32_t seed))
{
    choose_conditions(seed);
    Records records;
    for (std::int64_t time = 1; time < 40; ++time) {
        if (below(3) == 0) {
            records.emplace_back(time, model::TaskStack{1, "main", 7, "task", make_frames(0)});
        }
        records.emplace_back(time, model::Sample{.pid = 1,
                                                 .thread = "main",
                                                 .time_us = time,
                                                 .task_id = below(2) * 7,
                                                 .stack_id = static_cast<std::uint64_t>(time),
                                                 .frames = make_frames(1)});
    }
    std::map<std::int64_t, std::string> wanted;
    for (const View whole{records}; const auto& [time, stack] : whole.stacks) {
        if (const auto shown = shown_part(stack);
            shown && stack.find(function) != std::string::npos) {
            wanted[time] = shown->substr(0, conditions.max_depth.value_or(SIZE_MAX));
        }
    }
    RC_ASSERT((View{records, {conditions}}.stacks == wanted));
}

TEST_F(SelectionTest, OnlyTheConditionThatNothingMetGetsAWarning)
{
    conditions.function.emplace("function", std::vector<std::string>{"lod"}, false);
    conditions.thread = "1.1";
    conditions.min_duration_ns = 5000;
    const Records records{{0, model::CallEntry{"1", "1.1", "load"}},
                          {1, model::CallExit{"1", "1.1", "load", "", {}, 1200}}};
    EXPECT_EQ((View{records, {conditions}}.warnings),
              (std::vector<std::string>{
                  "`function` matched nothing. The input has, for example: `load`",
                  "`min-duration` matched nothing. The longest call took 1.20 us"}));
}

} // namespace
} // namespace babelcall::analysis
