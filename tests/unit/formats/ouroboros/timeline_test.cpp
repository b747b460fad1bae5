#include <deque>
#include <map>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/time.hpp"
#include "formats/ouroboros/timeline.hpp"

namespace babelcall::ouroboros {
namespace {

using base::ns_per_ms;
using base::ns_per_us;

struct TrueCall {
    std::string id;
    std::string thread;
    std::int64_t begin = 0;
    std::int64_t end = 0;
};

/// A program whose true times are known, recorded as Ouroboros records it.
struct Program {
    std::deque<TrueCall> calls;
    std::vector<ParsedRecord> records;
};

Program simulate(bool is_async)
{
    Program run;
    std::map<std::string, std::vector<TrueCall*>> open;
    std::int64_t now = 5 * base::ns_per_second;
    const auto leave = [&](std::vector<TrueCall*>& stack, std::size_t index) {
        TrueCall& call = *stack[index];
        stack.erase(stack.begin() + static_cast<std::ptrdiff_t>(index));
        call.end = now;
        run.records.push_back({CallExit{
            .call_id = call.id, .duration_ns = static_cast<std::uint64_t>(now - call.begin)}});
    };
    for (int step = *rc::gen::inRange(1, 400); step > 0; --step) {
        now += *rc::gen::inRange(0, 700) * ns_per_us;
        const std::string thread = std::to_string(*rc::gen::inRange(0, 3));
        auto& stack = open[thread];
        if (stack.empty() || *rc::gen::arbitrary<bool>()) {
            TrueCall& call =
                run.calls.emplace_back(TrueCall{std::to_string(run.calls.size()), thread, now});
            stack.push_back(&call);
            run.records.push_back(
                {CallEntry{call.id, call.thread}, {now / ns_per_ms * ns_per_ms, ns_per_ms}});
        } else {
            leave(stack,
                  is_async ? *rc::gen::inRange<std::size_t>(0, stack.size()) : stack.size() - 1);
        }
    }
    for (auto& [thread, stack] : open) {
        while (!stack.empty()) {
            leave(stack, stack.size() - 1);
        }
    }
    return run;
}

struct Placed {
    std::int64_t begin = -1;
    std::int64_t end = -1;
    std::uint32_t lane = 0;
};

struct Result {
    std::map<std::string, Placed> calls;
    bool is_sorted = true;
    bool nests = true;
};

Result place(const Program& run, std::size_t window)
{
    Timeline timeline{window};
    Result result;
    std::map<std::pair<std::string, std::uint32_t>, std::vector<std::string>> stacks;
    std::int64_t latest = 0;
    const auto pop = [&] {
        const auto& [record, time] = timeline.pop();
        result.is_sorted &= std::exchange(latest, time) <= time;
        if (const auto* const entry = std::get_if<CallEntry>(&record)) {
            result.calls[std::string{entry->call_id}] = {time, -1, entry->lane};
            stacks[{std::string{entry->thread}, entry->lane}].emplace_back(entry->call_id);
            return;
        }
        const auto& exit = std::get<CallExit>(record);
        result.calls[std::string{exit.call_id}].end = time;
        auto& stack = stacks[{std::string{exit.thread}, exit.lane}];
        result.nests &= !stack.empty() && stack.back() == exit.call_id;
        std::erase(stack, exit.call_id);
    };
    for (const ParsedRecord& record : run.records) {
        while (timeline.has_due()) {
            pop();
        }
        timeline.push(record);
    }
    while (!timeline.is_empty()) {
        pop();
    }
    return result;
}

RC_GTEST_PROP(Timeline, ATruthfulRunGetsExactDurationsInsideItsMilliseconds, (bool is_async))
{
    const Program run = simulate(is_async);
    const Result result = place(run, 1024);
    RC_ASSERT(result.is_sorted);
    RC_ASSERT(result.nests);
    for (const TrueCall& call : run.calls) {
        const Placed& placed = result.calls.at(call.id);
        RC_ASSERT(placed.begin / ns_per_ms == call.begin / ns_per_ms);
        RC_ASSERT(placed.end - placed.begin == call.end - call.begin);
        RC_ASSERT(is_async || placed.lane == 0U);
    }
}

RC_GTEST_PROP(Timeline, ATinyWindowStillSortsPairsAndNeverShortensACall, (bool is_async))
{
    const Program run = simulate(is_async);
    const Result result = place(run, std::size_t{1} << *rc::gen::inRange(0, 5));
    RC_ASSERT(result.is_sorted);
    RC_ASSERT(is_async || result.nests);
    for (const TrueCall& call : run.calls) {
        const Placed& placed = result.calls.at(call.id);
        RC_ASSERT(placed.end - placed.begin >= call.end - call.begin);
    }
}

} // namespace
} // namespace babelcall::ouroboros
