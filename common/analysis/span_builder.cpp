#include "analysis/span_builder.hpp"

namespace babelcall::analysis {

void SpanBuilder::finish()
{
    samples_.end_spans();
    calls_.finish();
}

void SpanBuilder::on_call_entry(const Stamp& stamp, const model::CallEntry& entry)
{
    has_spans_ = true;
    calls_.enter(stamp, entry);
}

void SpanBuilder::on_call_exit(const Stamp& stamp, const model::CallExit& exit)
{
    calls_.exit(stamp, exit);
}

void SpanBuilder::on_call_cut(const Stamp& stamp, const model::CallCut& cut)
{
    calls_.cut(stamp, cut);
}

void SpanBuilder::on_exec(const Stamp& stamp, const model::Exec& exec)
{
    handler_.on_exec(stamp, exec);
}

void SpanBuilder::on_depth_entry(const Stamp& stamp, const model::DepthEntry& entry)
{
    handler_.on_depth_entry(stamp, entry);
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
    has_spans_ = true;
    samples_.add(stamp, sample);
}

void SpanBuilder::on_task_stack(const Stamp& stamp, const model::TaskStack& task)
{
    samples_.add(stamp, task);
}

void SpanBuilder::on_task_waiters(const Stamp& stamp, const model::TaskWaiters& waiters)
{
    handler_.on_task_waiters(catalog_.process(stamp.origin, waiters.pid), waiters);
}

void SpanBuilder::on_mark(const Stamp& stamp, const model::Mark& mark)
{
    calls_.mark(stamp, mark);
}

void SpanBuilder::on_thread_name(const Stamp& stamp, const model::ThreadName& name)
{
    catalog_.give_name(catalog_.traced_thread(stamp.origin, name.thread), name.name);
}

void SpanBuilder::on_thread_end(const Stamp& stamp, const model::ThreadEnd& end)
{
    calls_.end_thread(stamp, end);
}

void SpanBuilder::on_process_start(const Stamp& stamp, const model::ProcessStart& start)
{
    handler_.on_process_start(catalog_.process(stamp.origin, start.pid), start);
}

void SpanBuilder::on_unrecorded(const Stamp& stamp, const model::Unrecorded& unrecorded)
{
    if (first_unrecorded_.empty()) {
        first_unrecorded_ = unrecorded.what;
    }
    handler_.on_unrecorded(stamp, unrecorded);
}

void SpanBuilder::on_process_end(const Stamp& stamp, const model::ProcessEnd& end)
{
    calls_.end_process(stamp, end);
}

void SpanBuilder::on_still_recording(const Stamp& stamp)
{
    calls_.note_recording(stamp);
}

void SpanBuilder::on_loss(const Stamp& stamp, const model::Loss& loss)
{
    has_losses_ = true;
    calls_.note_loss(stamp, loss);
    handler_.on_loss(stamp, loss);
}

} // namespace babelcall::analysis
