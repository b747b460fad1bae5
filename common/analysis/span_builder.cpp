#include "analysis/span_builder.hpp"

namespace babelcall::analysis {

void SpanBuilder::finish()
{
    samples_.end_spans();
    calls_.end_spans();
    calls_.report_unfinished();
}

void SpanBuilder::on_call_entry(const model::Stamp& stamp, const model::CallEntry& entry)
{
    calls_.enter(stamp, entry);
}

void SpanBuilder::on_call_exit(const model::Stamp& stamp, const model::CallExit& exit)
{
    calls_.exit(stamp, exit);
}

void SpanBuilder::on_exec(const model::Stamp& stamp, const model::Exec& exec)
{
    handler_.on_exec(stamp, exec);
}

void SpanBuilder::on_depth_entry(const model::Stamp& stamp, const model::DepthEntry& entry)
{
    handler_.on_depth_entry(stamp, entry);
}

void SpanBuilder::on_edge(const model::Stamp& stamp, const model::Edge& edge)
{
    handler_.on_edge(stamp, edge);
}

void SpanBuilder::on_malformed(const model::Stamp& stamp, const model::Malformed& line)
{
    handler_.on_malformed(stamp, line);
}

void SpanBuilder::on_metadata(const model::Stamp& stamp, const model::Metadata& metadata)
{
    handler_.on_metadata(stamp, metadata);
}

void SpanBuilder::on_sample(const model::Stamp& stamp, const model::Sample& sample)
{
    samples_.add(stamp, sample);
}

void SpanBuilder::on_task_stack(const model::Stamp& stamp, const model::TaskStack& task)
{
    samples_.add(stamp, task);
}

void SpanBuilder::on_task_waiters(const model::Stamp& stamp, const model::TaskWaiters& waiters)
{
    handler_.on_task_waiters(catalog_.process(stamp.origin, waiters.pid), waiters);
}

void SpanBuilder::on_loss(const model::Stamp& stamp, const model::Loss& loss)
{
    has_losses_ = true;
    calls_.note_loss(stamp, loss);
    handler_.on_loss(stamp, loss);
}

} // namespace babelcall::analysis
