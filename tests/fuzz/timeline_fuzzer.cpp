#include <array>
#include <map>

#include <fuzzer/FuzzedDataProvider.h>

#include "base/arithmetic.hpp"
#include "base/time.hpp"
#include "formats/ouroboros/timeline.hpp"
#include "require.hpp"

namespace {

using namespace babelcall;
using namespace babelcall::ouroboros;
using test::require;

/// Small values mostly, so that records meet, and now and then any at all.
std::int64_t any_span(FuzzedDataProvider& bytes)
{
    constexpr std::array<std::int64_t, 5> units{1'000, 20'000, 1'000'000, 20'000'000,
                                                base::latest_time / 255};
    return bytes.PickValueInArray(units) * bytes.ConsumeIntegral<std::uint8_t>();
}

ParsedRecord any_record(FuzzedDataProvider& bytes, std::int64_t& clock, std::uint64_t line)
{
    constexpr std::array<std::string_view, 8> names{"a", "b", "c", "d", "e", "f", "g", ""};
    const auto choice = bytes.ConsumeIntegral<std::uint8_t>();
    const std::string_view id = names[choice % 8];
    const std::string_view function = names[choice / 8 % 2];
    const unsigned kind = choice / 16;
    if (kind == 0) {
        return {Other{{}, line}};
    }
    if (kind < 8) {
        return {CallExit{.call_id = id,
                         .function = function,
                         .duration_ns = static_cast<std::uint64_t>(any_span(bytes)),
                         .has_duration = kind != 1,
                         .input_line = line}};
    }
    const std::int64_t step = kind == 8 ? -any_span(bytes) : any_span(bytes);
    clock = std::clamp<std::int64_t>(base::saturating_add(clock, step), -base::ns_per_second,
                                     base::latest_time);
    constexpr std::array<std::int32_t, 4> resolutions{1'000'000, 1'000'000'000, 1, 0};
    return {CallEntry{
                .call_id = id, .thread = names[kind % 3], .function = function, .input_line = line},
            {clock, bytes.PickValueInArray(resolutions), kind == 9 ? 3600 : 0}};
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    FuzzedDataProvider bytes{data, size};
    Timeline timeline{std::size_t{1} << bytes.ConsumeIntegralInRange(0, 8)};
    std::map<std::tuple<std::string, std::uint32_t, std::string>, int> open;
    std::map<std::string, std::uint64_t> last_lines;
    std::int64_t latest = 0;
    std::uint64_t popped = 0;

    const auto follow = [&](const auto& call, int change) {
        const std::string thread{call.thread};
        require(std::exchange(last_lines[thread], call.input_line) < call.input_line,
                "a thread keeps its order");
        require((open[{thread, call.lane, std::string{call.call_id}}] += change) >= 0,
                "an exit follows an entry with its id, thread and lane");
    };
    const auto pop = [&] {
        const auto& [record, time] = timeline.pop();
        require(std::exchange(latest, time) <= time, "time never goes back");
        ++popped;
        if (const auto* const entry = std::get_if<CallEntry>(&record)) {
            follow(*entry, 1);
        } else if (const auto* const exit = std::get_if<CallExit>(&record);
                   exit && !exit->thread.empty()) {
            follow(*exit, -1);
        }
    };

    for (std::int64_t clock = 0; bytes.remaining_bytes() > 0;) {
        // A quiet input makes records leave early.
        while (timeline.has_due() || (!timeline.is_empty() && bytes.remaining_bytes() % 97 == 0)) {
            pop();
        }
        timeline.push(any_record(bytes, clock, timeline.pushed() + 1));
    }
    while (!timeline.is_empty()) {
        pop();
    }
    require(popped == timeline.pushed(), "every record comes out once");
    return 0;
}
