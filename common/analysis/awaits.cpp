#include "analysis/awaits.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"

namespace babelcall::analysis {

void Awaits::move(const model::Stamp& stamp, const model::TaskStack& report)
{
    const std::tuple key{stamp.origin.index, report.pid, report.task_id};
    if (const auto previous = waits_.extract(key)) {
        end(previous.mapped(), previous.mapped().clock->before(stamp.time));
    }
    // These modes have no samples of a thread that waits.
    if (report.frames.empty() || stamp.origin.mode == model::Mode::Cpu ||
        stamp.origin.mode == model::Mode::Memory) {
        return;
    }
    const auto& [thread, clock] =
        *clocks_[{stamp.origin.index, report.pid}].try_emplace(std::string{report.thread}).first;
    Wait wait{
        &catalog_.process(stamp.origin, report.pid), &thread, &clock, {}, clock.before(stamp.time)};
    for (const model::Frame* const frame : report.frames) {
        wait.stack.push_back({&catalog_.function_of(*frame), frame->line});
    }
    waits_.emplace(key, std::move(wait));
}

void Awaits::count(const model::Stamp& stamp, const model::Sample& sample)
{
    const auto process = clocks_.find(std::tuple{stamp.origin.index, sample.pid});
    if (process == clocks_.end()) {
        return;
    }
    const auto add_sample = [&](Tally& tally) {
        base::add_to(tally.time_ns, sample.time_ns());
        ++tally.samples;
    };
    const auto thread = process->second.find(sample.thread);
    if (thread == process->second.end()) {
        return;
    }
    ThreadClock& clock = thread->second;
    if (std::exchange(clock.round, stamp.time) != stamp.time) {
        clock.iid = sample.iid;
        clock.before_round = clock.now;
        add_sample(clock.now);
    }
    if (const auto running = waits_.find({stamp.origin.index, sample.pid, sample.task_id});
        running != waits_.end() && sample.task_id != 0) {
        add_sample(running->second.excluded);
    }
}

void Awaits::end(const Wait& wait, Tally until)
{
    if (until.time_ns > wait.excluded.time_ns && until.samples > wait.excluded.samples) {
        handler_.on_await({catalog_.sampled_thread(*wait.process, wait.clock->iid, *wait.thread),
                           wait.stack, until.time_ns - wait.excluded.time_ns,
                           until.samples - wait.excluded.samples});
    }
}

void Awaits::finish()
{
    for (const auto& [key, wait] : std::exchange(waits_, {})) {
        end(wait, wait.clock->now);
    }
}

} // namespace babelcall::analysis
