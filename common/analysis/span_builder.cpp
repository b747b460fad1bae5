#include "analysis/span_builder.hpp"

#include <algorithm>

namespace babelcall::analysis {

void SpanBuilder::select(std::shared_ptr<const Conditions> conditions)
{
    Selection* const next = stages_.empty() ? nullptr : &stages_.front().selection;
    Selection& added =
        (next ? stages_.emplace_front(std::move(conditions), next->catalog, next->calls)
              : stages_.emplace_front(std::move(conditions), catalog_, handler_))
            .selection;
    redirect(added.catalog, added.calls);
}

void SpanBuilder::on_quiet()
{
    for (Stage& stage : stages_) {
        stage.held.on_quiet();
    }
}

void SpanBuilder::finish()
{
    samples_.end_spans();
    awaits_.finish();
    finish_calls();
}

std::vector<std::string> SpanBuilder::warnings() const
{
    std::vector<std::string> found = assumptions();
    for (const Stage& stage : stages_) {
        std::ranges::move(stage.selection.tester.warnings(), std::back_inserter(found));
        if (stage.held.has_kept_undecided()) {
            found.emplace_back(kept_undecided);
        }
    }
    return found;
}

template <typename Test>
bool SpanBuilder::all_want(Test test)
{
    return std::ranges::all_of(stages_, test, &Stage::selection);
}

bool SpanBuilder::wants_process(std::int64_t pid)
{
    return all_want([&](const Selection& each) { return each.wants_process(pid); });
}

void SpanBuilder::on_command_run(const Stamp& stamp, const model::CommandRun& exec)
{
    handler_.on_command_run(stamp, exec);
}

void SpanBuilder::on_depth_entry(const Stamp& stamp, const model::DepthEntry& entry)
{
    if (all_want([&](Selection& each) { return each.calls.wants_alone(entry.function); })) {
        handler_.on_depth_entry(stamp, entry);
    }
}

void SpanBuilder::on_edge(const Stamp& stamp, const model::Edge& edge)
{
    handler_.on_edge(stamp, edge);
}

void SpanBuilder::on_malformed(const Stamp& stamp, const model::Malformed& line)
{
    handler_.on_malformed(stamp, line);
}

void SpanBuilder::on_metadata(const Stamp& stamp, const model::Metadata& metadata)
{
    handler_.on_metadata(stamp, metadata);
}

void SpanBuilder::on_sample(const Stamp& stamp, const model::Sample& sample)
{
    if (all_want([&](Selection& each) { return each.tester.wants_time(stamp.time); })) {
        awaits_.count(stamp, sample);
    }
    model::Sample kept = sample;
    if (all_want([&](Selection& each) { return each.samples.select(stamp, kept); })) {
        has_samples_ = true;
        samples_.add(stamp, kept, !sample.frames.empty());
    }
}

void SpanBuilder::on_task_stack(const Stamp& stamp, const model::TaskStack& task)
{
    model::TaskStack kept = task;
    bool wants_wait = true;
    if (all_want([&](Selection& each) {
            wants_wait = wants_wait && each.samples.wants_wait(stamp.origin, kept);
            return each.samples.select(stamp.origin, kept);
        })) {
        samples_.add(stamp, kept);
        kept.frames = wants_wait ? kept.frames : model::Frames{};
        awaits_.move(stamp, kept);
    }
}

void SpanBuilder::on_task_waiters(const Stamp& stamp, const model::TaskWaiters& waiters)
{
    if (wants_process(waiters.pid)) {
        handler_.on_task_waiters(catalog_.process(stamp.origin, waiters.pid), waiters);
    }
}

void SpanBuilder::on_process_start(const Stamp& stamp, const model::ProcessStart& start)
{
    if (wants_process(start.pid)) {
        handler_.on_process_start(catalog_.process(stamp.origin, start.pid), start);
    }
}

void SpanBuilder::on_process_end(const Stamp& stamp, const model::ProcessEnd& end)
{
    CallSpans::on_process_end(stamp, end);
    if (wants_process(end.pid)) {
        handler_.on_process_end(catalog_.process(stamp.origin, end.pid), end);
    }
}

void SpanBuilder::on_unrecorded(const Stamp& stamp, const model::Unrecorded& unrecorded)
{
    if (first_unrecorded_.empty()) {
        first_unrecorded_ = unrecorded.what;
    }
    handler_.on_unrecorded(stamp, unrecorded);
}

void SpanBuilder::on_recorder_option(const Stamp& stamp, const model::RecorderOption& option)
{
    handler_.on_recorder_option(stamp, option);
}

void SpanBuilder::on_loss(const Stamp& stamp, const model::Loss& loss)
{
    has_losses_ = true;
    CallSpans::on_loss(stamp, loss);
    handler_.on_loss(stamp, loss);
}

} // namespace babelcall::analysis
